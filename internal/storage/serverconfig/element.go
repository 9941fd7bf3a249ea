package serverconfig

import (
	"encoding/xml"
	"slices"
	"strings"
)

// An element is a node of a configuration file. One that is absent is empty, never nil.
type element struct {
	XMLName     xml.Name
	EncryptedBy string     `xml:"encrypted_by,attr"`
	Text        string     `xml:",chardata"`
	Children    []*element `xml:",any"`
}

func (e *element) name() string { return e.XMLName.Local }

func (e *element) child(name string) *element {
	if i := slices.IndexFunc(e.Children, func(child *element) bool { return child.name() == name }); i >= 0 {
		return e.Children[i]
	}
	return &element{}
}

func (e *element) has(name string) bool { return e.child(name).name() != "" }

func (e *element) children(name string) []*element {
	return slices.DeleteFunc(slices.Clone(e.Children), func(child *element) bool { return child.name() != name })
}

// value returns the element's text, unless that is encrypted.
func (e *element) value() string {
	if e.EncryptedBy != "" {
		return ""
	}
	return strings.TrimSpace(e.Text)
}

// values returns the children that have a value, by name. Of two with one name the first counts.
func (e *element) values() map[string]string {
	values := map[string]string{}
	for _, child := range slices.Backward(e.Children) {
		if value := child.value(); value != "" {
			values[child.name()] = value
		}
	}
	return values
}
