package bucket

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const googleHost = "storage.googleapis.com"

var (
	// virtualHost matches BUCKET.s3.REGION.amazonaws.com, and the like at other vendors.
	virtualHost  = regexp.MustCompile(`^(.+)\.((?:s3|cos|obs|oss)[.-][\w-]+\.[\w.:-]+|storage\.googleapis\.com|\w+\.digitaloceanspaces\.com)$`)
	amazonHost   = regexp.MustCompile(`(?:^|\.)s3[\w.-]*\.amazonaws\.com(?:\.cn)?$`)
	amazonRegion = regexp.MustCompile(`[.-]([a-z]{2}(?:-[a-z]+)+-\d+)\.`)
	azureHost    = regexp.MustCompile(`^\w+\.blob\.core\.[a-z.]+$`)
)

// IsSigned reports whether a query is that of a presigned or SAS URL.
func IsSigned(query string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(query), "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return key == "sig" || key == "signature" || strings.HasSuffix(key, "-signature")
	})
}

func parseHTTP(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errURL
	}
	u.Host = strings.ToLower(u.Host)
	return u, nil
}

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// parseWeb tells by the host and the credentials which protocol a URL is for.
func parseWeb(text string, access Access) (Location, error) {
	u, err := parseHTTP(text)
	if err != nil {
		return Location{}, err
	}
	isAmazon := amazonHost.MatchString(u.Host)
	switch {
	case azureHost.MatchString(u.Host):
		return ParseAzure(text, "", access)
	case u.RawQuery != "": // a presigned URL is good for a plain GET and nothing else
	case isAmazon || access.AccessKeyID != "" && u.User == nil:
		return ParseS3(text, access)
	case u.Host == googleHost || u.Host == "storage.cloud.google.com":
		access.Endpoint = ""
		name, key, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
		return locate(Address{Scheme: GCS, Name: name, Access: access}, key)
	}
	return locate(Address{
		Scheme: HTTPS, Access: Access{Endpoint: origin(u), Timeout: access.Timeout},
		UserInfo: Secret(u.User.String()), Query: Secret(u.RawQuery),
	}, u.Path)
}

// ParseS3 reads the URL of a bucket and a key as ClickHouse takes it, in S3(...) and in the endpoint
// of a disk. The bucket's name is the start of the host or else of the path.
func ParseS3(text string, access Access) (Location, error) {
	if !strings.HasPrefix(strings.ToLower(text), "http") {
		return Parse(text, access)
	}
	u, err := parseHTTP(text)
	if err != nil {
		return Location{}, err
	}
	if u.RawQuery != "" {
		return parseWeb(text, access)
	}
	if password, found := u.User.Password(); found {
		access = access.withS3Keys(u.User.Username(), password)
	}
	a, key := Address{Scheme: S3, Access: access}, strings.TrimPrefix(u.Path, "/")
	if match := virtualHost.FindStringSubmatch(u.Host); match != nil {
		a.Name, u.Host, a.VirtualHosted = match[1], match[2], true
	} else {
		a.Name, key, _ = strings.Cut(key, "/")
	}
	if match := amazonRegion.FindStringSubmatch(u.Host); match != nil {
		a.Region = cmp.Or(a.Region, match[1])
	}
	a.Endpoint = origin(u)
	return locate(a, key)
}

// ParseAzure reads a connection string or a URL, as AzureBlobStorage(...) and the settings of a disk
// have them. The path, CONTAINER/KEY, is what follows the account's URL.
func ParseAzure(account, path string, access Access) (Location, error) {
	if !strings.HasPrefix(strings.ToLower(account), "http") {
		access = access.WithConnectionString(account)
	} else {
		u, err := parseHTTP(account)
		if err != nil {
			return Location{}, err
		}
		access.SASToken = cmp.Or(Secret(u.RawQuery), access.SASToken)
		access.Endpoint, path = origin(u), strings.TrimRight(u.Path, "/")+"/"+path
		if azureHost.MatchString(u.Host) {
			access.AccountName, _, _ = strings.Cut(u.Host, ".")
		} else if _, port, _ := strings.Cut(u.Host, ":"); port != "" { // an emulator has the account in the path
			var name string
			name, path, _ = strings.Cut(strings.TrimPrefix(path, "/"), "/")
			access.Endpoint, access.AccountName = access.Endpoint+"/"+name, cmp.Or(access.AccountName, name)
		}
	}
	name, key, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return locate(Address{Scheme: Azure, Name: name, Access: access}, key)
}

// WithConnectionString returns a with the account and credentials of an Azure connection string.
func (a Access) WithConnectionString(text string) Access {
	fields := map[string]string{}
	for field := range strings.SplitSeq(text, ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(field), "=")
		fields[strings.ToLower(name)] = value
	}
	a.AccountName = cmp.Or(fields["accountname"], a.AccountName)
	a.AccountKey = cmp.Or(Secret(fields["accountkey"]), a.AccountKey)
	a.SASToken = cmp.Or(Secret(fields["sharedaccesssignature"]), a.SASToken)
	if a.Endpoint = fields["blobendpoint"]; a.Endpoint == "" && a.AccountName != "" {
		a.Endpoint = cmp.Or(fields["defaultendpointsprotocol"], "https") + "://" + a.AccountName + ".blob." + cmp.Or(fields["endpointsuffix"], "core.windows.net")
	}
	return a
}
