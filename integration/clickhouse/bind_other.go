//go:build !linux && !darwin

package clickhouse

import "errors"

func (*library) bind(string) error { return errors.New("chDB runs on Linux and macOS only") }
