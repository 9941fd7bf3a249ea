// Package azblob lets the driver read azblob:// URLs, from Azure Blob Storage. Import it for that effect:
//
//	import _ "github.com/mergetree/mergetree/store/azblob"
//
// What the DSN leaves out is found as Azure's tools find it: in AZURE_STORAGE_CONNECTION_STRING,
// AZURE_STORAGE_ACCOUNT, AZURE_STORAGE_KEY and AZURE_STORAGE_SAS_TOKEN, and then through Entra ID.
package azblob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/store/internal/client"
)

func init() { bucket.Register(bucket.Azure, open) }

func open(_ context.Context, a bucket.Address) (bucket.Bucket, error) {
	connection := client.Connect(a.Timeout)
	c, err := newClient(a.Name, withEnvironment(a.Access), &container.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport: connection,
		Telemetry: policy.TelemetryOptions{Disabled: true},
		Retry:     policy.RetryOptions{MaxRetries: client.Attempts - 1, RetryDelay: connection.MinPause(), MaxRetryDelay: connection.MaxPause()},
	}})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a, err)
	}
	return client.New(connection, api{c}), nil
}

// withEnvironment fills in the account, and the credentials if they are that account's.
func withEnvironment(a bucket.Access) bucket.Access {
	env := bucket.Access{
		AccountName: os.Getenv("AZURE_STORAGE_ACCOUNT"),
		AccountKey:  bucket.Secret(os.Getenv("AZURE_STORAGE_KEY")),
		SASToken:    bucket.Secret(os.Getenv("AZURE_STORAGE_SAS_TOKEN")),
	}.WithConnectionString(os.Getenv("AZURE_STORAGE_CONNECTION_STRING"))
	if a.AccountName == "" || a.AccountName == env.AccountName {
		a.AccountName, a.Endpoint = env.AccountName, cmp.Or(a.Endpoint, env.Endpoint)
		if a.AccountKey == "" && a.SASToken == "" {
			a.AccountKey, a.SASToken = env.AccountKey, env.SASToken
		}
	}
	a.Endpoint = cmp.Or(a.Endpoint, a.WithConnectionString("").Endpoint)
	return a
}

func newClient(name string, a bucket.Access, options *container.ClientOptions) (*container.Client, error) {
	url := strings.TrimRight(a.Endpoint, "/") + "/" + name
	switch {
	case a.Endpoint == "":
		return nil, errors.New("the storage account is unknown; give account_name, or write https://ACCOUNT.blob.core.windows.net/CONTAINER/PATH")
	case a.Anonymous:
		return container.NewClientWithNoCredential(url, options)
	case a.SASToken != "":
		return container.NewClientWithNoCredential(url+"?"+strings.TrimPrefix(string(a.SASToken), "?"), options)
	case a.AccountKey != "":
		key, err := container.NewSharedKeyCredential(a.AccountName, string(a.AccountKey))
		if err != nil || a.AccountName == "" {
			return nil, errors.New("account_key must be in Base64, and needs account_name")
		}
		return container.NewClientWithSharedKeyCredential(url, key, options)
	}
	identity, err := azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{
		ClientOptions: azcore.ClientOptions{Telemetry: options.Telemetry},
	})
	if err != nil {
		return nil, err
	}
	return container.NewClient(url, identity, options)
}
