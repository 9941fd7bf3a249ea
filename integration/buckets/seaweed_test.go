package buckets_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"
)

const (
	bucketName = "backups"
	region     = "us-east-1"
	keyID      = "reader"
	secretKey  = "se/cret+key"
)

// identities lets the driver's keys read and list, and nothing else.
const identities = `{"identities": [
	{"name": "admin", "credentials": [{"accessKey": "admin", "secretKey": "admin"}], "actions": ["Admin", "Read", "Write", "List"]},
	{"name": "reader", "credentials": [{"accessKey": "` + keyID + `", "secretKey": "` + secretKey + `"}], "actions": ["Read", "List"]}
]}`

// A seaweed is a SeaweedFS server on loopback, which ends with its test.
type seaweed struct {
	endpoint string
	admin    *s3.Client
	log      string
}

// startSeaweed returns at once. The server takes some seconds, which [seaweed.makeBucket] waits for.
func startSeaweed(t *testing.T) *seaweed {
	dir := t.TempDir()
	config := filepath.Join(dir, "identities.json")
	check(t, os.WriteFile(config, []byte(identities), 0o600))
	args := []string{
		"server", "-s3", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-s3.config=" + config, "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=100", "-volume.max=32", "-volume.minFreeSpace=10MiB",
	}
	ports := freePorts(t, 8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", service, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", service, ports[2*i+1]))
	}
	s := &seaweed{endpoint: fmt.Sprintf("http://127.0.0.1:%d", ports[0]), log: filepath.Join(dir, "log")}
	s.admin = s3.New(s3.Options{
		BaseEndpoint: &s.endpoint, Region: region, UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider("admin", "admin", ""),
	})
	log, err := os.Create(s.log)
	check(t, err)
	defer log.Close()
	weed := exec.CommandContext(t.Context(), "weed", args...)
	weed.Dir, weed.Stdout, weed.Stderr = dir, log, log
	if err := weed.Start(); err != nil {
		t.Fatalf("%v; docs/testing.md says how to install SeaweedFS", err)
	}
	t.Cleanup(func() {
		_ = weed.Wait() // the test's end has killed it
		for _, port := range ports {
			sockets, _ := filepath.Glob(fmt.Sprintf("/tmp/seaweedfs-*-%d.sock", port))
			for _, socket := range sockets {
				check(t, os.Remove(socket))
			}
		}
	})
	return s
}

func freePorts(t *testing.T, n int) (ports []int) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func (s *seaweed) makeBucket(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	once := func(o *s3.Options) { o.RetryMaxAttempts = 1 }
	for {
		_, _ = s.admin.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new(bucketName)}, once) // the upload shows whether it worked
		_, err := s.admin.PutObject(ctx, &s3.PutObjectInput{Bucket: new(bucketName), Key: new("ready"), Body: bytes.NewReader(make([]byte, 1<<20))}, once)
		if err == nil {
			return
		}
		if ctx.Err() != nil {
			log, _ := os.ReadFile(s.log)
			t.Fatalf("SeaweedFS did not start: %v\n%s", err, log)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// upload puts each file beneath prefix.
func (s *seaweed) upload(t *testing.T, prefix string, files fs.FS) {
	var uploads errgroup.Group
	uploads.SetLimit(8)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		uploads.Go(func() error {
			_, err := s.admin.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new(bucketName), Key: new(prefix + "/" + name), Body: bytes.NewReader(data)})
			return err
		})
		return err
	})
	check(t, cmp.Or(err, uploads.Wait()))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
