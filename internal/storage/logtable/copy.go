package logtable

import (
	"context"
	"encoding/json"
	"maps"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Copy lends out the bytes of the finished INSERTs, file by file, and of what ClickHouse keeps beside them.
func (s *Snapshot) Copy(ctx context.Context, out func(name string, data []byte) error) error {
	sizes := map[string]map[string]string{}
	for name, size := range s.recorded {
		sizes[part.Escape(name)] = map[string]string{"size": strconv.FormatInt(size, 10)}
	}
	if len(sizes) > 0 {
		text, _ := json.Marshal(map[string]map[string]map[string]string{"clickhouse": sizes}) // strings always marshal
		if err := out(sizesFile, text); err != nil {
			return err
		}
	}
	files := map[string]int64{}
	for name, info := range s.files {
		files[name] = info.Size
	}
	maps.Copy(files, s.recorded)
	for name, size := range files {
		if err := s.copyFile(ctx, name, size, out); err != nil {
			return changedIfMissing(err)
		}
	}
	return nil
}

func (s *Snapshot) copyFile(ctx context.Context, name string, size int64, out func(string, []byte) error) error {
	if size == 0 {
		return out(name, nil)
	}
	file, err := s.dir.Join(name).Open(ctx)
	if err != nil {
		return err
	}
	defer vfs.Release(file)
	if file.Size() < size {
		return errs.Corrupt("file %s has %d of the %d bytes that %s records", s.dir.Join(name), file.Size(), size, sizesFile)
	}
	var buf []byte
	for off := int64(0); off < size; off += firstWindow {
		data, err := file.Bytes(ctx, off, int(min(size-off, firstWindow)), buf)
		if err == nil {
			buf = append(buf[:0], data...) // a fault in a mapped file shows here
			err = out(name, buf)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
