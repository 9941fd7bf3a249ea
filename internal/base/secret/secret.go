// Package secret hides the passwords and keys in SQL, as ClickHouse does before it shows a definition.
//
// It works on tokens, so it also serves text that the parser keeps whole, such as a dictionary's
// source. Where it cannot tell whether an argument is a secret, it hides it.
package secret

import (
	"regexp"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

const (
	mark   = "[HIDDEN]"
	hidden = "'" + mark + "'"
)

var (
	// secretName matches the names of settings and arguments whose values are secrets.
	secretName = regexp.MustCompile(`(?i)passw|secret|credentials?(_string|_file)?$|(^|_)token$|auth_header|^headers?$|_pem$|` +
		`^(account_key|(storage_)?aws_access_key_id|aws_external_id|external_id|role_session_name|connection_settings|datasource)$`)
	// The first group of each of these is what stands before a secret within a string.
	urlPassword   = regexp.MustCompile(`(://[^:/?#@]*:)[^?#]*(@)`)
	urlParameter  = regexp.MustCompile(`(?i)([?&](?:sig|signature|x-(?:amz|goog)-(?:signature|credential|security-token)|awsaccesskeyid|password)=)[^&#]*`)
	connectionKey = regexp.MustCompile(`(?i)((?:^|;)\s*(?:AccountKey|SharedAccessSignature|pwd|password)\s*=)(?:\{[^}]*\}|[^;])*`)
)

// Hide returns sql with '[HIDDEN]' in place of each secret. sql may be a statement or any piece of one.
func Hide(sql string) string {
	h := hider{sql: sql}
	items := readItems(sql)
	h.inDatabase = len(items) > 1 && items[1].Is("DATABASE")
	h.sequence(items)
	return h.out.String() + sql[h.copied:]
}

// InSetting reports whether the name or the value of a setting shows it to hold a secret.
func InSetting(name, value string) bool {
	sql := "SETTINGS " + lex.BackQuote(name) + " = " + lex.QuoteString(value)
	return Hide(sql) != sql
}

// WasIn reports whether Hide has replaced something in a text.
func WasIn(sql string) bool { return strings.Contains(sql, mark) }

// A hider copies SQL from left to right, but for what it replaces.
type hider struct {
	sql        string
	inDatabase bool // whose engines take other arguments than the tables' of the same names
	out        strings.Builder
	copied     int
}

func (h *hider) replace(items []item, text string) {
	if len(items) > 0 {
		h.out.WriteString(h.sql[h.copied:items[0].Pos] + text)
		h.copied = items[len(items)-1].End
	}
}

func (h *hider) sequence(items []item) {
	inSettings := false
	for i := 0; i < len(items); i++ {
		it := &items[i]
		switch {
		case it.Is("SETTINGS"):
			inSettings = true
		case it.Is("SELECT"):
			inSettings = false
		case inSettings && i+2 < len(items) && items[i+1].Kind == lex.Equal:
			h.value(it.Text, items[i+2:i+3])
			i += 2
		case it.Is("SOURCE") && it.isCall():
			h.dictionarySource(it.inner)
		case it.isCall():
			h.call(it)
		default:
			h.sequence(it.inner)
		}
	}
}

// value hides what a setting or an argument of that name has been given.
func (h *hider) value(name string, value []item) {
	isSwitch := strings.Contains(name, "use_") // such as use_environment_credentials
	switch {
	case secretName.MatchString(name) && !isSwitch:
		h.replace(value, hidden)
	case len(value) == 1 && value[0].Kind == lex.String:
		if masked := maskString(value[0].Text); masked != value[0].Text {
			h.replace(value, lex.QuoteString(masked))
		}
	default:
		h.sequence(value)
	}
}

// maskString hides the secrets within a URL or a connection string.
func maskString(text string) string {
	text = urlPassword.ReplaceAllString(text, "${1}"+mark+"${2}")
	return connectionKey.ReplaceAllString(urlParameter.ReplaceAllString(text, "${1}"+mark), "${1}"+mark)
}

// dictionarySource hides in KIND(KEY value KEY(KEY value ...) ...).
func (h *hider) dictionarySource(items []item) {
	var key string
	for i, it := range items {
		switch {
		case it.isCall() && secretName.MatchString(it.Text) && !it.Is("CREDENTIALS"):
			h.replace(it.inner, hidden)
		case it.Kind == lex.LeftParen && secretName.MatchString(key) && !strings.EqualFold(key, "CREDENTIALS"):
			h.replace(it.inner, hidden)
		case it.inner != nil:
			h.dictionarySource(it.inner)
		case key != "":
			h.value(key, items[i:i+1])
		case it.Kind == lex.Word:
			key = it.Text
			continue
		}
		key = ""
	}
}
