package part

import (
	"encoding/json"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/serialization"
)

const serializationFile = "serialization.json"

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

func parseSerialization(text []byte) (serialization.Versions, []kindJSON, error) {
	var file serializationJSON
	if err := json.Unmarshal(text, &file); err != nil {
		return serialization.Versions{}, nil, errs.Corrupt("%v", err)
	}
	if file.Version != 0 && file.Version != 1 {
		return serialization.Versions{}, nil, errs.Unsupported("version %d of %s", file.Version, serializationFile)
	}
	versions := serialization.Versions{Nested: file.Nested}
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
			return serialization.Versions{}, nil, errs.Unsupported("version %d of the %s serialization", version, name)
		}
	}
	return versions, file.Columns, nil
}

func (k kindJSON) kind() (serialization.Kind, error) {
	if k.Kind != "Default" && k.Kind != "Sparse" && k.Kind != "" {
		return serialization.Kind{}, errs.Unsupported("serialization kind %q", k.Kind)
	}
	kind := serialization.Kind{Sparse: k.Kind == "Sparse"}
	for _, element := range k.Elements {
		elementKind, err := element.kind()
		if err != nil {
			return serialization.Kind{}, err
		}
		kind.Fields = append(kind.Fields, elementKind)
	}
	return kind, nil
}
