package column

import (
	"context"
	"fmt"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/serialization"
)

// A wideSet has a file for each stream.
type wideSet struct {
	ctx             context.Context
	salvage         bool
	budget          *memory.Budget
	part            *part.Part
	streams         []*wideStream
	from, to, ahead int
}

func (s *wideSet) seek(from, to, ahead int)  { s.from, s.to, s.ahead = from, to, ahead }
func (s *wideSet) Escape(name string) string { return part.Escape(name) }

func (s *wideSet) Lacks(stream string) bool {
	_, found, err := s.part.StreamSize(s.ctx, stream)
	return err == nil && !found
}

func (s *wideSet) Open(name string) (serialization.Stream, error) {
	file, err := s.part.OpenStream(s.ctx, name)
	if s.salvage {
		file, err = s.part.AllowTruncated(s.ctx, file, err)
	}
	if err != nil {
		return nil, err
	}
	stream := &wideStream{set: s, file: file}
	stream.frames.SetBudget(s.budget)
	stream.frames.SetKeys(file.Keys)
	stream.frames.Reset(vfs.NewInput(s.ctx, file.File))
	s.streams = append(s.streams, stream)
	return stream, nil
}

func (s *wideSet) bytesRead() (total int64) {
	for _, stream := range s.streams {
		total += stream.frames.BytesRead()
	}
	return total
}

func (s *wideSet) close() {
	for _, stream := range s.streams {
		if stream.file.File != nil {
			stream.frames.Release()
			vfs.Release(stream.file.File)
			stream.file.File = nil
		}
	}
}

type wideStream struct {
	set    *wideSet
	file   part.Stream
	frames frame.Reader
	start  frame.Position // of the bytes returned last

	dictionary *dictionary // the one returned last
}

var _ serialization.WideStream = (*wideStream)(nil)

func (s *wideStream) Range(*vector.Arena) (data []byte, err error) {
	marks, wanted := s.file.Marks, s.set
	s.start = marks.At(wanted.from)
	switch end := marks.At(wanted.to); {
	case wanted.ahead > wanted.to:
		ahead := marks.At(wanted.ahead)
		data, err = s.frames.Range(s.start, end, ahead.Frame+min(ahead.Offset, 1))
	case s.frames.BytesRead() == 0: // a look-up, it seems; if not, one frame is read twice
		data, err = s.frames.RangeAlone(s.start, end)
	default:
		data, err = s.frames.Range(s.start, end, 0)
	}
	return data, s.blameFile(err)
}

func (s *wideStream) RangeToKeep(roomWanted int) (data, room []byte, err error) {
	s.start = s.file.Marks.At(s.set.from)
	data, room, err = s.frames.RangeToKeep(s.start, s.file.Marks.At(s.set.to), roomWanted)
	return data, room, s.blameFile(err)
}

func (s *wideStream) Head(n int) ([]byte, error) {
	s.start = frame.Position{}
	data, err := s.frames.AtLeast(s.start, n)
	return data, s.blameFile(err)
}

func (s *wideStream) Blame(err error) error { return s.blameFile(startingAt(s.start, err)) }

func (s *wideStream) blameFile(err error) error {
	if err == nil {
		return nil
	}
	return s.set.part.Blame(s.file.Name, err)
}

func startingAt(start frame.Position, err error) error {
	return fmt.Errorf("reading from byte %d of the frame at offset %d: %w", start.Offset, start.Frame, err)
}

// A dictionary is decoded once for all readers of a part, so that they share its ID.
type dictionary struct {
	serialization.Dictionary
	start, end frame.Position
}

func (s *wideStream) Dictionary(n int, decode serialization.DecodeKeys) (serialization.Dictionary, error) {
	if s.start = s.file.Marks.At(s.set.from); n > 0 {
		s.start = s.dictionary.end
	}
	if s.dictionary == nil || s.dictionary.start != s.start {
		key := part.Key{Kind: "dictionary", Name: s.file.Name, At: s.start}
		found, err := part.Cached(s.set.ctx, s.set.part, key, func() (*dictionary, int64, error) { return s.loadDictionary(decode) })
		if err != nil {
			return serialization.Dictionary{}, err
		}
		s.dictionary = found
	}
	return s.dictionary.Dictionary, nil
}

// loadDictionary asks for ever more bytes, since only decoding a dictionary shows where it ends.
func (s *wideStream) loadDictionary(decode serialization.DecodeKeys) (*dictionary, int64, error) {
	for wanted := 1; ; {
		data, err := s.frames.AtLeast(s.start, wanted)
		if err != nil {
			return nil, 0, s.blameFile(err)
		}
		keys, size, err := decode(data)
		if err == nil {
			shared := serialization.Dictionary{Keys: keys, ID: vector.NewDictID()}
			return &dictionary{shared, s.start, s.frames.After(size)}, int64(keys.Bytes()), nil
		}
		if len(data) < wanted {
			return nil, 0, s.Blame(err)
		}
		wanted = len(data) + len(data)/2 + 1
	}
}
