package part

import (
	"encoding/json"

	"github.com/mergetree/mergetree/internal/errs"
)

const serializationFile = "serialization.json"

// Versions says which of several formats a part's writer chose. Zero is the oldest of each.
type Versions struct {
	StringSizes    bool // String lengths have a stream of their own
	BucketedMaps   bool
	SparseNullable bool // Nullable columns may be sparse
	// Nested is set if the three hold at any depth, not just for a column and its Tuple elements.
	Nested bool
}

// A Kind says whether a column, or an element of a Tuple, is labelled sparse. ClickHouse also puts
// the label on types that it never stores that way.
type Kind struct {
	Sparse   bool
	Elements []Kind // of a Tuple, by position; may be missing
}

// serializationJSON is the file's shape, less the statistics, which are only estimates.
type serializationJSON struct {
	Version  int            `json:"version"`
	Columns  []kindJSON     `json:"columns"`
	Versions map[string]int `json:"types_serialization_versions"`
	Nested   bool           `json:"propagate_types_serialization_versions_to_nested_types"`
}

type kindJSON struct {
	Name     string     `json:"name"`
	Kind     string     `json:"kind"`
	Elements []kindJSON `json:"subcolumns"`
}

func parseSerialization(text []byte) (Versions, []kindJSON, error) {
	var file serializationJSON
	if err := json.Unmarshal(text, &file); err != nil {
		return Versions{}, nil, errs.Corrupt("%v", err)
	}
	if file.Version != 0 && file.Version != 1 {
		return Versions{}, nil, errs.Unsupported("version %d of %s", file.Version, serializationFile)
	}
	versions := Versions{Nested: file.Nested}
	for name, version := range file.Versions {
		switch {
		case version == 0:
		case version == 1 && name == "string":
			versions.StringSizes = true
		case version == 1 && name == "map":
			versions.BucketedMaps = true
		case version == 1 && name == "nullable":
			versions.SparseNullable = true
		default:
			return Versions{}, nil, errs.Unsupported("version %d of the %s serialization", version, name)
		}
	}
	return versions, file.Columns, nil
}

func (k kindJSON) kind() (Kind, error) {
	if k.Kind != "Default" && k.Kind != "Sparse" && k.Kind != "" {
		return Kind{}, errs.Unsupported("serialization kind %q", k.Kind)
	}
	kind := Kind{Sparse: k.Kind == "Sparse"}
	for _, element := range k.Elements {
		elementKind, err := element.kind()
		if err != nil {
			return Kind{}, err
		}
		kind.Elements = append(kind.Elements, elementKind)
	}
	return kind, nil
}
