package remote

import (
	"archive/tar"
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mergetree/mergetree/internal/storage/archive"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

func tarOf(members ...[]byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i, data := range members {
		must(0, w.WriteHeader(&tar.Header{Name: fmt.Sprint(i), Size: int64(len(data))}))
		must(w.Write(data))
	}
	must(0, w.Close())
	return out.Bytes()
}

func TestTarIsIndexedInFewRoundTrips(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random, members := rand.New(rand.NewPCG(1, 2)), make([][]byte, 400)
		for i := range members {
			members[i] = bytes.Repeat([]byte{byte(i)}, 90_000+random.IntN(100_000))
			if i%10 == 0 {
				members[i] = tarOf(members[i], []byte("whose header is no member's"))
			}
		}
		b, _, top := newStore(t, DefaultCacheBytes)
		object := fakeObject{data: tarOf(members...)}
		object.Key, object.Size = "top/a.tar", int64(len(object.data))
		b.objects[object.Key] = object

		start, system := time.Now(), vfs.NewSystem(0)
		a := must(archive.Open(t.Context(), system, top.Join("a.tar"), archive.Options{}))
		defer a.Close()
		if trips := int(time.Since(start) / latency); trips > len(members)/4 || b.bytes > object.Size/4 {
			t.Errorf("%d round trips for %d of %d bytes", trips, b.bytes, object.Size)
		}
		if listed := must(a.Root().List(t.Context())); len(listed) != len(members) {
			t.Errorf("got %d members", len(listed))
		}
		for i, want := range members {
			if !bytes.Equal(must(a.Root().Join(fmt.Sprint(i)).ReadFile(t.Context(), mib)), want) {
				t.Fatalf("member %d differs", i)
			}
		}
	})
}
