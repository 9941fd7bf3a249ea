package native

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/encode"
)

// A result is a running query, whose workers make a packet of each batch.
type result struct {
	rows     *session.Rows[[]byte]
	inTotals bool
}

func start(ctx context.Context, in *session.Session, statement session.Statement, jsonAsText bool) (_ *result, err error) {
	r := &result{}
	r.rows, err = session.Query(ctx, in, statement, func(header session.Header) (session.Prepare[[]byte], error) {
		return func(_ *vector.Arena, batch vector.Batch) ([]byte, error) {
			return dataPacket(header, batch, jsonAsText)
		}, nil
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// emptyPacket returns a block without rows.
func emptyPacket(header session.Header) ([]byte, error) {
	var empty vector.Batch
	for _, t := range header.Types {
		empty.Columns = append(empty.Columns, vector.New(t))
	}
	return dataPacket(header, empty, false)
}

func dataPacket(header session.Header, batch vector.Batch, jsonAsText bool) (_ []byte, err error) {
	var packet proto.Buffer
	proto.ServerCodeData.Encode(&packet)
	packet.PutString("") // the name of an external table
	proto.Block{Info: proto.BlockInfo{BucketNum: -1}, Columns: len(header.Types), Rows: batch.Rows}.EncodeAware(&packet, revision)
	options := encode.NativeOptions{Flattened: true, JSONAsText: jsonAsText, Zone: header.Zone}
	for i, t := range header.Types {
		if t.Contains(func(inner *types.Type) bool { return inner.Kind == types.KindQBit }) {
			return nil, errs.Unsupported("column %s: sending the type QBit", header.Names[i])
		}
		packet.PutString(header.Names[i])
		packet.PutString(t.String())
		packet.PutBool(false) // it is not sparse
		if packet.Buf, err = encode.AppendNative(packet.Buf, t, batch.Columns[i], options); err != nil {
			return nil, fmt.Errorf("column %s: %w", header.Names[i], err)
		}
	}
	return packet.Buf, nil
}

// next returns the packets that follow the header: rows, totals, and last the end, by which the query is closed.
func (r *result) next() (packets []byte, last bool, err error) {
	packet, err := r.rows.Next()
	switch {
	case err == nil && r.inTotals:
		packet[0] = byte(proto.ServerCodeTotals)
		return packet, false, nil
	case !errors.Is(err, io.EOF):
		return packet, false, err
	case r.rows.HasTotals():
		if err := r.rows.NextTotals(); err != nil {
			return nil, false, err
		}
		r.inTotals = true
		return r.next()
	}
	return r.end(), true, nil
}

func (r *result) end() []byte {
	figures := r.rows.Close()
	var packets proto.Buffer
	proto.ServerCodeProgress.Encode(&packets)
	proto.Progress{Rows: uint64(figures.RowsRead), Bytes: uint64(figures.BytesRead), TotalRows: uint64(figures.RowsRead)}.EncodeAware(&packets, revision)
	proto.ServerCodeEndOfStream.Encode(&packets)
	return packets.Buf
}
