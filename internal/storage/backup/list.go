package backup

import (
	"encoding/xml"
	"errors"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A list is what [ListFile] says.
type list struct {
	Version  int     `xml:"version"`
	UUID     string  `xml:"uuid"`
	Base     string  `xml:"base_backup"`
	BaseUUID string  `xml:"base_backup_uuid"`
	Files    []entry `xml:"-"`
	// Unread is set if the files' element is spelt as no server does, so that they were not cut out.
	Unread *struct{} `xml:"contents>file"`
}

type entry struct {
	Name, Checksum string
	Size           int64
	DataFile       string
	UseBase        bool
	BaseSize       int64
	BaseChecksum   string
	ObjectKey      string
	Encrypted      bool
}

// parseList leaves only the head to package xml. A large backup lists millions of files, on which
// that would spend most of a minute: see BenchmarkOpen.
func parseList(data []byte) (l list, err error) {
	head, rest, hasFiles := strings.Cut(string(data), "<contents>")
	files, tail, closed := strings.Cut(rest, "</contents>")
	if err := xml.Unmarshal([]byte(head+tail), &l); err != nil {
		return l, explainList(data, err)
	}
	if hasFiles && !closed || l.Unread != nil {
		return l, errs.Corrupt("the list of files is malformed")
	}
	l.Files = make([]entry, strings.Count(files, "<file>"))
	for i := range l.Files {
		var name, fields string
		if name, fields, files = cutElement(files); name != "file" || !l.Files[i].parse(fields) {
			return l, errs.Corrupt("entry %d of the list of files is malformed", i+1)
		}
	}
	if strings.TrimSpace(files) != "" {
		return l, errs.Corrupt("the end of the list of files is malformed")
	}
	return l, nil
}

// explainList tells damage from a list on a disk whose files are not the data itself. It does not
// quote the XML decoder, which may quote a key of the base backup.
func explainList(data []byte, err error) error {
	if unreadable := part.ExplainDisk(data); unreadable != nil {
		return unreadable
	}
	if _, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return errs.Corrupt("it is not well-formed XML")
	}
	return errs.Corrupt("%w", err)
}

// cutElement returns the element that text begins with, and what follows. The name is empty if there is none.
func cutElement(text string) (name, inner, rest string) {
	text, opened := strings.CutPrefix(strings.TrimSpace(text), "<")
	name, text, _ = strings.Cut(text, ">")
	if empty, ok := strings.CutSuffix(name, "/"); ok && opened {
		return strings.TrimSpace(empty), "", text
	}
	inner, rest, closed := strings.Cut(text, "</"+name+">")
	if !opened || !closed {
		return "", "", ""
	}
	return name, inner, rest
}

var entities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'")

// parse reads the elements within a <file>, and passes over those that it does not know.
func (e *entry) parse(fields string) bool {
	for strings.TrimSpace(fields) != "" {
		var name, value string
		name, value, fields = cutElement(fields)
		if strings.Contains(value, "&") {
			value = entities.Replace(value)
		}
		if name == "" || e.set(name, value) != nil {
			return false
		}
	}
	return true
}

func (e *entry) set(name, value string) (err error) {
	switch name {
	case "name":
		e.Name = value
	case "size":
		e.Size, err = strconv.ParseInt(value, 10, 64)
	case "checksum":
		e.Checksum = value
	case "data_file":
		e.DataFile = value
	case "use_base":
		e.UseBase, err = strconv.ParseBool(value)
	case "base_size":
		e.BaseSize, err = strconv.ParseInt(value, 10, 64)
	case "base_checksum":
		e.BaseChecksum = value
	case "object_key":
		e.ObjectKey = value
	case "encrypted_by_disk":
		e.Encrypted, err = strconv.ParseBool(value)
	}
	return err
}
