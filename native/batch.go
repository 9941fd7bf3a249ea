package native

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
	"github.com/mergetree/mergetree/serialization"
)

// isBatch reports whether a statement is the one that PrepareBatch sends.
func isBatch(statement parse.Statement) bool {
	insert, ok := statement.(*parse.Insert)
	return ok && insert.AwaitsRows() && insert.Format == "Native"
}

// startBatch returns a block without rows, which tells the client the columns.
func (s *server) startBatch(ctx context.Context, statement session.Statement) (_ []byte, err error) {
	batch, err := s.session.StartBatch(ctx, statement)
	if err != nil {
		return nil, err
	}
	var header session.Header
	header.Names, header.Types = batch.Columns()
	s.batch = batch
	return emptyPacket(header)
}

// finishBatch inserts the client's blocks. The client has written all, and an empty one, by the time that it reads.
func (s *server) finishBatch(ctx context.Context) ([]byte, error) {
	batch := s.batch
	s.batch = nil
	packets, err := io.ReadAll(s.requests)
	if err != nil {
		return nil, err
	}
	for {
		var columns []serialization.NativeColumn
		if columns, packets, err = cutBlock(packets); err != nil {
			return nil, fmt.Errorf("a block of the batch: %w", err)
		}
		if len(columns) == 0 {
			return []byte{byte(proto.ServerCodeEndOfStream)}, batch.Send(ctx)
		}
		block, from := vector.Batch{Rows: columns[0].Values.Len()}, []*types.Type{}
		for _, column := range columns {
			block.Columns, from = append(block.Columns, column.Values), append(from, column.Type)
		}
		if err := batch.AddBlock(from, block); err != nil {
			return nil, err
		}
	}
}

// cutBlock decodes the data packet at the front.
func cutBlock(packets []byte) (columns []serialization.NativeColumn, rest []byte, err error) {
	var start proto.Buffer
	proto.ClientCodeData.Encode(&start)
	start.PutString("") // the name of an external table
	proto.BlockInfo{}.Encode(&start)
	if len(packets) < len(start.Buf) || packets[0] != start.Buf[0] {
		return nil, nil, errors.New("it is missing")
	}
	packets = packets[len(start.Buf):]
	columns, size, err := serialization.DecodeSent(nil, packets, registry.StateLength)
	return columns, packets[size:], err
}
