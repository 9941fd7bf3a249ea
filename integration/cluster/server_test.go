package cluster

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"

	wire "github.com/ClickHouse/ch-go/proto"
	client "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"

	"github.com/mergetree/mergetree/integration/clickhouse"
)

// A server offers as much of ClickHouse's HTTP interface as clickhouse-go needs to read.
//
// The engine writes the Native format of protocol revision 0, so the server claims that revision
// and passes the bytes on untouched. That revision leaves out the zone of a bare DateTime.
type server struct{ engine *clickhouse.Session }

var quoter = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func (s server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	output, err := s.answer(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = w.Write(output)
}

func (s server) answer(r *http.Request) ([]byte, error) {
	query, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(query, []byte("SELECT displayName()")) {
		return s.hello()
	}
	for key, values := range r.URL.Query() {
		if strings.HasPrefix(key, "param_") {
			if _, err := s.engine.Query(fmt.Sprintf("SET %s = '%s'", key, quoter.Replace(values[0])), "Null"); err != nil {
				return nil, err
			}
		}
	}
	return s.engine.Query(string(query), "Native")
}

// hello answers the first query of a connection, which the client reads at its own revision.
func (s server) hello() ([]byte, error) {
	output, err := s.engine.Query("SELECT 'test', version(), toUInt32(0), timezone()", "Native")
	if err != nil {
		return nil, err
	}
	block := proto.Block{ServerContext: &column.ServerContext{}}
	if err := block.Decode(wire.NewReader(bytes.NewReader(output)), 0); err != nil {
		return nil, err
	}
	var buffer wire.Buffer
	err = block.Encode(&buffer, client.ClientTCPProtocolVersion)
	return buffer.Buf, err
}
