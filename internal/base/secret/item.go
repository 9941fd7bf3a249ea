package secret

import "github.com/mergetree/mergetree/internal/base/lex"

// maxDepth bounds the recursion. It is above what the parser accepts.
const maxDepth = 4096

// An item is a token, a pair of brackets with what they hold, or a name with its arguments.
// Its End is that of the whole.
type item struct {
	lex.Token
	inner []item // not nil if it has brackets
}

func (it *item) isCall() bool { return it.inner != nil && it.IsName() }

func readItems(sql string) []item {
	lexer := lex.New(sql)
	var read func(depth int) ([]item, int)
	read = func(depth int) (items []item, end int) {
		items = []item{}
		for {
			it := item{Token: lexer.Next()}
			switch it.Kind {
			case lex.EOF:
				return items, len(sql)
			case lex.Invalid: // such as a string without its end, which must not stay in view
				it.End, lexer = len(sql), lex.New("")
			case lex.RightParen, lex.RightBracket:
				if depth > 0 {
					return items, it.End
				}
			case lex.LeftParen, lex.LeftBracket:
				if depth < maxDepth {
					it.inner, it.End = read(depth + 1)
				}
			default:
			}
			if n := len(items); it.Kind == lex.LeftParen && n > 0 && takesArguments(items[n-1], it) {
				items[n-1].inner, items[n-1].End = it.inner, it.End
			} else {
				items = append(items, it)
			}
		}
	}
	items, _ := read(0)
	return items
}

// takesArguments tells mysql(...) from a table named mysql and its columns, which stand apart.
func takesArguments(name, brackets item) bool {
	return name.IsName() && name.inner == nil && (name.End == brackets.Pos || name.Is("SOURCE"))
}

// An argument is name = value, or only a value.
type argument struct {
	name  string
	value []item
}

func (it *item) arguments() (args []argument) {
	start := 0
	for i := 0; i <= len(it.inner); i++ {
		if i < len(it.inner) && it.inner[i].Kind != lex.Comma {
			continue
		}
		arg := argument{value: it.inner[start:i]}
		if len(arg.value) > 2 && arg.value[1].Kind == lex.Equal {
			arg = argument{arg.value[0].Text, arg.value[2:]}
		}
		if start = i + 1; len(arg.value) > 0 {
			args = append(args, arg)
		}
	}
	return args
}

func (a argument) isString() bool { return len(a.value) == 1 && a.value[0].Kind == lex.String }
func (a argument) isCall() bool   { return len(a.value) == 1 && a.value[0].isCall() }

// isMap reports headers(...) and extra_credentials(...), which may stand anywhere and take no position.
func (a argument) isMap() bool {
	return a.isCall() && (a.value[0].Is("headers") || a.value[0].Is("extra_credentials"))
}

// text returns a lone string's value or a lone name, and otherwise "".
func (a argument) text() string {
	if len(a.value) != 1 || a.value[0].inner != nil {
		return ""
	}
	return a.value[0].Text
}
