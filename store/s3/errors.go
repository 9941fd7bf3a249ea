package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/mergetree/mergetree/store/internal/client"
)

var hints = map[string]string{
	"AccessDenied":                 "reading needs s3:GetObject and s3:ListBucket, and without the latter a missing object is refused too",
	"InvalidAccessKeyId":           "the store does not know the access key; check it and the endpoint",
	"SignatureDoesNotMatch":        "the secret access key is wrong",
	"ExpiredToken":                 "the credentials have expired",
	"InvalidToken":                 "the session token is wrong",
	"RequestTimeTooSkewed":         "this machine's clock is wrong",
	"NoSuchBucket":                 "there is no such bucket",
	"InvalidObjectState":           "the object is in an archive storage class, such as Glacier; restore it first",
	"PermanentRedirect":            "the bucket is elsewhere; check the DSN keys region and endpoint",
	"AuthorizationHeaderMalformed": "check the DSN key region",
	"SlowDown":                     "it kept on throttling",
}

// translate returns the SDK's error as package client knows it.
func translate(err error) error {
	if missing, ok := errors.AsType[noCredentials](err); ok {
		return missing
	}
	response := responseIn(err)
	if response == nil {
		return err
	}
	if response.StatusCode == http.StatusOK && !client.MayPass(err) {
		return client.ErrNoListing
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return err
	}
	refusal := &client.StatusError{Status: response.StatusCode}
	if named, ok := errors.AsType[smithy.APIError](err); ok {
		refusal.Code = named.ErrorCode()
	}
	refusal.Hint, refusal.NoBucket = hints[refusal.Code], refusal.Code == "NoSuchBucket"
	return refusal
}

func responseIn(err error) *http.Response {
	if failed, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failed.Response != nil {
		return failed.Response.Response
	}
	return nil
}

// regionIn returns the region that a refusal says the bucket is in, if it does.
func regionIn(err error) string {
	if response := responseIn(err); response != nil {
		return response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

// explained is a source of credentials whose failure says what to do.
type explained struct{ *aws.CredentialsCache }

// InvalidateCredentials is called by the SDK when the store says that they have expired. The cache's
// own method renews them only for some sources.
func (e explained) InvalidateCredentials(aws.Credentials) { e.Invalidate() }

func (e explained) Retrieve(ctx context.Context) (aws.Credentials, error) {
	keys, err := e.CredentialsCache.Retrieve(ctx)
	if _, ran := errors.AsType[*processcreds.ProviderError](err); ran {
		return keys, noCredentials("credential_process failed") // its error quotes what the process printed
	}
	if err != nil {
		return keys, noCredentials(err.Error())
	}
	return keys, nil
}

// noCredentials wraps nothing, so that the answer of a token service is not taken for the store's.
type noCredentials string

func (cause noCredentials) Error() string {
	return fmt.Sprintf("no AWS credentials; give access_key_id and secret_access_key, or anonymous=1 for a public bucket (%s)", string(cause))
}
