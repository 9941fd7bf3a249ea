package azblob

import (
	"context"
	"errors"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/store/internal/client"
)

type api struct{ container *container.Client }

func (s api) Page(ctx context.Context, prefix, token string) (client.Page, error) {
	var marker *string
	if token != "" {
		marker = &token
	}
	include := container.ListBlobsInclude{Metadata: true} // which marks the folders of a hierarchical account
	out, err := s.container.NewListBlobsHierarchyPager("/", &container.ListBlobsHierarchyOptions{Prefix: &prefix, Marker: marker, Include: include}).NextPage(ctx)
	switch {
	case err != nil:
		return client.Page{}, translate(err)
	case out.Segment == nil:
		return client.Page{}, client.ErrNoListing
	}
	return pageOf(out.Segment.BlobItems, out.Segment.BlobPrefixes, out.NextMarker), nil
}

func pageOf(blobs []*container.BlobItem, folders []*container.BlobPrefix, next *string) client.Page {
	page := client.Page{Next: value(next)}
	for _, item := range blobs {
		p := value(item.Properties)
		object := bucket.Object{Key: value(item.Name), Size: value(p.ContentLength), Version: string(value(p.ETag)), Modified: value(p.LastModified)}
		if value(item.Metadata["hdi_isfolder"]) == "true" {
			object.Key += "/"
		}
		page.Objects = append(page.Objects, object)
	}
	for _, folder := range folders {
		page.Objects = append(page.Objects, bucket.Object{Key: value(folder.Name)})
	}
	return page
}

func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}

func (s api) Get(ctx context.Context, key string, r client.Range) (response *http.Response, err error) {
	ctx = policy.WithCaptureResponse(ctx, &response)
	out, err := s.container.NewBlobClient(key).DownloadStream(ctx, &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: r.Off, Count: r.N}})
	if err != nil {
		return nil, translate(err)
	}
	response.Body = out.Body
	return response, nil
}

var hints = map[string]string{
	"AuthenticationFailed":            "the key is wrong, or the SAS has expired",
	"InvalidAuthenticationInfo":       "the credentials are wrong or have expired",
	"NoAuthenticationInformation":     "the container is not public",
	"AuthorizationPermissionMismatch": "reading needs the role Storage Blob Data Reader, or a SAS that may read and list",
	"ContainerNotFound":               "there is no such container",
	"ResourceNotFound":                "there is no such container, or it is not public",
	"BlobArchived":                    "the blob is in the archive tier; rehydrate it first",
	"BlobBeingRehydrated":             "the blob is still on its way from the archive tier",
	"ServerBusy":                      "it kept on throttling",
}

// translate returns the SDK's error as package client knows it.
func translate(err error) error {
	failed, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok {
		return err
	}
	code := failed.ErrorCode
	return &client.StatusError{Status: failed.StatusCode, Code: code, Hint: hints[code], NoBucket: code != "BlobNotFound"}
}
