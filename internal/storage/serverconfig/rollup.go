package serverconfig

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A Pattern says how a GraphiteMergeTree table thins the points of some metrics.
type Pattern struct {
	RuleType   string // "all", "plain" or "tagged"
	Regexp     string
	Function   string      // as it is written; may be empty
	Retentions []Retention // the greatest age first
	IsDefault  bool        // and so the last of its list
}

// A Retention is the precision of points from some age on, both in seconds.
type Retention struct{ Age, Precision uint64 }

// rollupsOf goes by the elements' children, since a table can name any element.
func rollupsOf(main *element) map[string][]Pattern {
	rollups := map[string][]Pattern{}
	for _, section := range main.Children {
		rules := slices.DeleteFunc(slices.Clone(section.Children), func(e *element) bool { return !strings.HasPrefix(e.name(), "pattern") })
		for _, rule := range append(rules, section.child("default")) {
			if rule.has("function") || rule.has("retention") {
				rollups[section.name()] = append(rollups[section.name()], patternOf(rule))
			}
		}
	}
	return rollups
}

func patternOf(rule *element) Pattern {
	pattern := Pattern{
		RuleType: cmp.Or(rule.child("rule_type").value(), "all"), Regexp: rule.child("regexp").value(),
		Function: rule.child("function").value(), IsDefault: rule.name() == "default",
	}
	if pattern.RuleType == "tag_list" {
		pattern.RuleType, pattern.Regexp = "tagged", tagsRegexp(pattern.Regexp)
	}
	for _, e := range rule.Children {
		if strings.HasPrefix(e.name(), "retention") {
			age, _ := strconv.ParseUint(e.child("age").value(), 10, 64) // a server refuses anything else
			precision, _ := strconv.ParseUint(e.child("precision").value(), 10, 64)
			pattern.Retentions = append(pattern.Retentions, Retention{age, precision})
		}
	}
	slices.SortFunc(pattern.Retentions, func(a, b Retention) int { return cmp.Compare(b.Age, a.Age) })
	return pattern
}

// tagsRegexp turns "name;b=2;a=1", whose name may be left out, into a pattern for paths such as name?a=1&b=2&c=3.
func tagsRegexp(list string) string {
	const otherTags = "(.*&)?"
	tags := strings.FieldsFunc(list, func(r rune) bool { return r == ';' })
	start := `[\?&]`
	if len(tags) > 0 && !strings.Contains(tags[0], "=") {
		if start, tags = "^"+tags[0]+`\?`, tags[1:]; len(tags) == 0 {
			return start
		}
		start += otherTags
	}
	slices.Sort(tags)
	return start + strings.Join(tags, "&"+otherTags) + "(&.*)?$"
}
