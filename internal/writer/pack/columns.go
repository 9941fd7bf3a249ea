package pack

import (
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/storage/part"
)

func (w *writer) wideColumns() {
	streams := map[string]*markedStream{}
	open := func(name string) *encode.Stream {
		if streams[name] != nil { // the sizes of a Nested, which its first member writes
			return new(encode.Stream)
		}
		streams[name] = new(markedStream)
		return &streams[name].Stream
	}
	mark := func(rows int) {
		for _, s := range streams {
			if s.mark(); w.adaptive() {
				s.record(rows)
			}
		}
	}
	encoders := w.encoders(open)
	for _, e := range encoders {
		e.Prefix()
	}
	for g := range w.granuleCount() {
		mark(w.bounds[g+1] - w.bounds[g])
		for _, e := range encoders {
			e.Rows(w.bounds[g], w.bounds[g+1])
		}
	}
	if w.adaptive() {
		mark(0)
	}
	for name, s := range streams {
		w.addStream(part.StreamFile(name), ".bin", s)
	}
}

func (w *writer) compactColumns() {
	var data markedStream
	encoders := w.encoders(func(string) *encode.Stream { return &data.Stream })
	for g := range w.granuleCount() {
		for _, e := range encoders {
			data.mark()
			e.Prefix()
			e.Rows(w.bounds[g], w.bounds[g+1])
			data.flush()
		}
		data.record(w.bounds[g+1] - w.bounds[g])
	}
	for range encoders {
		data.mark()
	}
	data.record(0)
	w.addStream("data", ".bin", &data)
}

func (w *writer) encoders(open func(string) *encode.Stream) []encode.Encoder {
	encoders := make([]encode.Encoder, len(w.Columns))
	for i, column := range w.Columns {
		encoders[i] = encode.New(column.Name, column.Type, column.Values, w.SharesSizes, open)
	}
	return encoders
}
