package serialization

// A stream is opened and loaded only once its bytes are asked for.
type stream struct {
	decoder *Decoder
	name    string
	opened  Stream
	cursor  cursor
	loaded  bool
	// In the Appended layout, the rows of the LowCardinality chunk at the front that have been
	// decoded, and what that number becomes if the decoding in hand succeeds.
	skip, nextSkip int
}

func (d *Decoder) stream(name string) *stream {
	if d.Layout == Joined {
		name = ""
	}
	s := d.streams[name]
	if s == nil {
		s = &stream{decoder: d, name: name}
		d.streams[name] = s
	}
	return s
}

func (s *stream) open() Stream {
	if s.opened == nil {
		opened, err := s.decoder.source.Open(s.name)
		check(err)
		s.opened = opened
	}
	return s.opened
}

// data returns the cursor over the present range.
func (s *stream) data() *cursor {
	if !s.loaded {
		data, err := s.open().Range(s.decoder.arena)
		check(err)
		s.load(data)
	}
	return &s.cursor
}

func (s *stream) load(data []byte) {
	s.cursor, s.loaded = cursor{data: data, stream: s.opened}, true
	s.decoder.loaded = append(s.decoder.loaded, s)
}

// head returns a cursor at the stream's prefix. Only in the Joined layout must all of it be read.
func (s *stream) head() *cursor {
	switch s.decoder.Layout {
	case Wide:
		return &cursor{stream: s.open(), growing: true}
	case Marked:
		c := *s.data()
		s.cursor.at = len(c.data)
		return &c
	default:
		return s.data()
	}
}
