// Package s3 lets the driver read s3:// URLs, from Amazon S3 and the stores that speak its
// protocol. Import it for that effect:
//
//	import _ "github.com/mergetree/mergetree/store/s3"
//
// What the DSN leaves out is found as the AWS tools find it: in the environment, the files in
// ~/.aws, and the role of the machine or container.
package s3

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/store/internal/client"
)

func init() { bucket.Register(bucket.S3, open) }

// regionalEndpoint matches those that the SDK derives from a region, and so can correct.
var regionalEndpoint = regexp.MustCompile(`^https://s3([.-][a-z]{2}(-[a-z]+)+-\d+)?\.amazonaws\.com$`)

type api struct {
	bucket *string
	client atomic.Pointer[s3.Client] // replaced when the store names another region
}

func open(ctx context.Context, a bucket.Address) (bucket.Bucket, error) {
	options := []func(*config.LoadOptions) error{config.WithRegion(a.Region), config.WithLogger(logging.Nop{})}
	switch {
	case a.Anonymous:
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	case a.AccessKeyID != "":
		keys := credentials.NewStaticCredentialsProvider(string(a.AccessKeyID), string(a.SecretAccessKey), string(a.SessionToken))
		options = append(options, config.WithCredentialsProvider(keys))
	}
	loaded, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("the AWS configuration for %s: %s", a, err.Error())
	}
	return newBucket(a, loaded), nil
}

func newBucket(a bucket.Address, loaded aws.Config) bucket.Bucket {
	connection := client.Connect(a.Timeout)
	if own, ok := loaded.HTTPClient.(*awshttp.BuildableClient); ok && own.GetTransport().TLSClientConfig != nil {
		connection.Transport.TLSClientConfig = &tls.Config{RootCAs: own.GetTransport().TLSClientConfig.RootCAs} // from AWS_CA_BUNDLE
	}
	s := &api{bucket: &a.Name}
	s.client.Store(s3.NewFromConfig(loaded, func(o *s3.Options) {
		o.HTTPClient, o.Retryer, o.RetryMaxAttempts = connection, retryer(connection, a), 0
		o.Region = cmp.Or(o.Region, "us-east-1")
		if regionalEndpoint.MatchString(a.Endpoint) {
			o.BaseEndpoint = nil
		} else if a.Endpoint != "" {
			o.BaseEndpoint = &a.Endpoint
		}
		o.UsePathStyle = o.BaseEndpoint != nil && !a.VirtualHosted
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired // a range has none, and frames have their own
		if cache, ok := o.Credentials.(*aws.CredentialsCache); ok {
			o.Credentials = explained{cache}
		}
	}))
	return client.New(connection, s)
}

// retryer has no quota, which dozens of fetches would use up in one spell of throttling.
func retryer(connection *client.Connection, a bucket.Address) aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts, o.RateLimiter = client.Attempts, ratelimit.None
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
			return connection.Pause(max(attempt, 1)), nil
		})
		own := retry.IsErrorRetryableFunc(func(err error) aws.Ternary { return mayPass(err, a.AccessKeyID != "") })
		o.Retryables = append([]retry.IsErrorRetryable{own}, o.Retryables...)
	})
}

// mayPass adds what the SDK leaves to its caller: a 429, and a listing that is cut.
func mayPass(err error, fixedKeys bool) aws.Ternary {
	translated := translate(err)
	if client.MayPass(translated) {
		return aws.TrueTernary
	}
	if refusal, ok := errors.AsType[*client.StatusError](translated); ok && refusal.Code == "ExpiredToken" {
		return aws.BoolTernary(!fixedKeys)
	}
	if _, unsent := errors.AsType[*url.Error](err); unsent { // such as an unknown host, or a certificate
		return aws.FalseTernary
	}
	return aws.UnknownTernary
}

// call makes a request, and once more if the bucket turns out to be in another region.
func call[In, Out any](ctx context.Context, s *api, request func(*s3.Client, context.Context, In, ...func(*s3.Options)) (Out, error), in In) (Out, error) {
	asked := s.client.Load()
	out, err := request(asked, ctx, in)
	if region := regionIn(err); region != "" && region != asked.Options().Region {
		moved := s3.New(asked.Options(), func(o *s3.Options) { o.Region = region })
		s.client.Store(moved)
		out, err = request(moved, ctx, in)
	}
	return out, translate(err)
}

func (s *api) Page(ctx context.Context, prefix, token string) (page client.Page, err error) {
	in := &s3.ListObjectsV2Input{Bucket: s.bucket, Prefix: &prefix, Delimiter: new("/"), ContinuationToken: optional(token)}
	out, err := call(ctx, s, (*s3.Client).ListObjectsV2, in)
	if err != nil {
		return page, err
	}
	if out.IsTruncated == nil || *out.IsTruncated && aws.ToString(out.NextContinuationToken) == "" {
		return page, client.ErrNoListing
	}
	if *out.IsTruncated {
		page.Next = *out.NextContinuationToken
	}
	for _, item := range out.Contents {
		page.Objects = append(page.Objects, bucket.Object{
			Key: aws.ToString(item.Key), Size: aws.ToInt64(item.Size), Version: aws.ToString(item.ETag), Modified: aws.ToTime(item.LastModified),
		})
	}
	for _, folder := range out.CommonPrefixes {
		page.Objects = append(page.Objects, bucket.Object{Key: aws.ToString(folder.Prefix)})
	}
	return page, nil
}

func (s *api) Get(ctx context.Context, key string, r client.Range) (*http.Response, error) {
	out, err := call(ctx, s, (*s3.Client).GetObject, &s3.GetObjectInput{Bucket: s.bucket, Key: &key, Range: optional(r.Header())})
	if err != nil {
		return nil, err
	}
	response := middleware.GetRawResponse(out.ResultMetadata).(*smithyhttp.Response).Response
	response.Body = out.Body
	return response, nil
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
