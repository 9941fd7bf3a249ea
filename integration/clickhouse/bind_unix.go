//go:build linux || darwin

package clickhouse

import (
	"syscall"

	"github.com/ebitengine/purego"
)

func (lib *library) bind(path string) error {
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return err
	}
	purego.RegisterLibFunc(&lib.connect, handle, "chdb_connect")
	purego.RegisterLibFunc(&lib.closeConn, handle, "chdb_close_conn")
	purego.RegisterLibFunc(&lib.query, handle, "chdb_query_n")
	purego.RegisterLibFunc(&lib.resultError, handle, "chdb_result_error")
	purego.RegisterLibFunc(&lib.resultBuffer, handle, "chdb_result_buffer")
	purego.RegisterLibFunc(&lib.resultLength, handle, "chdb_result_length")
	purego.RegisterLibFunc(&lib.destroyResult, handle, "chdb_destroy_query_result")
	disableSignalHandlers(handle)
	return nil
}

// A signalAction has room for any system's struct sigaction.
type signalAction [32]uint64

// disableSignalHandlers tells chDB to install no handlers. Being told so, it resets the fatal
// signals to their defaults, so Go's handlers are saved first and put back afterwards.
func disableSignalHandlers(handle uintptr) {
	var setEnabled func(enabled int32)
	var sigaction func(signal int32, set, old *signalAction) int32
	purego.RegisterLibFunc(&setEnabled, handle, "chdb_set_signal_handlers_enabled")
	purego.RegisterLibFunc(&sigaction, purego.RTLD_DEFAULT, "sigaction")

	for signal := int32(syscall.SIGHUP); signal < 32; signal++ {
		saved := new(signalAction)
		if sigaction(signal, nil, saved) == 0 {
			defer sigaction(signal, saved, nil)
		}
	}
	setEnabled(0)
}
