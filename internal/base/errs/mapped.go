package errs

import (
	"reflect"
	"sync"
)

var (
	mappedMu    sync.Mutex
	mappedFiles = map[uintptr]uintptr{} // the size of each, by its address
)

// TrackMapping tells Guard that some memory is a mapped file, until the function that it returns is called.
func TrackMapping(data []byte) (forget func()) {
	start := reflect.ValueOf(data).Pointer()
	mappedMu.Lock()
	defer mappedMu.Unlock()
	mappedFiles[start] = uintptr(len(data))
	return func() {
		mappedMu.Lock()
		defer mappedMu.Unlock()
		delete(mappedFiles, start)
	}
}

func inMappedFile(address uintptr) bool {
	mappedMu.Lock()
	defer mappedMu.Unlock()
	for start, size := range mappedFiles {
		if address-start < size {
			return true
		}
	}
	return false
}
