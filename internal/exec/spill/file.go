// Package spill keeps data that does not fit in memory in a temporary file.
// Nothing in it outlasts the operator that wrote it, so its formats may change freely.
package spill

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// A File is a temporary file that comes into being with the first write. Many goroutines may
// use it at once, so an operator needs one descriptor however many workers it has.
type File struct {
	Dir Dir

	once  sync.Once
	file  *os.File
	err   error
	named bool
	size  atomic.Int64
}

// An Extent is the place of one piece of data in a File.
type Extent struct {
	Offset int64
	Size   int
}

// Write adds data to the file.
func (f *File) Write(data []byte) (Extent, error) {
	f.once.Do(func() {
		if f.file, f.err = f.Dir.create(); f.err == nil {
			// Where an open file can lose its name, not even a crash leaves it behind.
			f.named = os.Remove(f.file.Name()) != nil
		}
	})
	if f.err != nil {
		return Extent{}, f.explain(f.err)
	}
	extent := Extent{f.size.Add(int64(len(data))) - int64(len(data)), len(data)}
	if _, err := f.file.WriteAt(data, extent.Offset); err != nil {
		return Extent{}, f.explain(err)
	}
	return extent, nil
}

// Read returns what Write stored, in buffer if that has room.
func (f *File) Read(buffer []byte, extent Extent) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], extent.Size)[:extent.Size]
	if _, err := f.file.ReadAt(buffer, extent.Offset); err != nil {
		return nil, f.explain(err)
	}
	return buffer, nil
}

// Used reports whether anything has been written.
func (f *File) Used() bool { return f.size.Load() > 0 }

// Close removes the file. Its errors are dropped, since the data has served its purpose.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close()
		if f.named {
			_ = os.Remove(f.file.Name())
		}
	}
}

func (f *File) explain(err error) error {
	return fmt.Errorf("the query does not fit in max_memory_usage and cannot use the temporary directory %s: %w", f.Dir, err)
}
