package catalog

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

const maxMutationFile = 16 << 20

// A mutation is an ALTER that rewrites parts one by one, after the table's definition has changed.
// Its file outlasts the work:
//
//	format version: 1
//	create time: 2026-01-02 03:04:05
//	commands: (RENAME COLUMN a TO c), (UPDATE s = \'x\' WHERE 1)
//
// Its number is in the file's name, mutation_<number>.txt. In a backup it is on a line
// "block number: 2", or for a replicated table on a line "<partition><tab><number>" for each partition.
type mutation struct {
	number      int64
	byPartition map[string]int64
	commands    []parse.Mutation
	written     time.Time
	damage      error // why its commands are unknown

	dropsProjection bool // whose name may since have gone to another
}

func (m *mutation) isDamaged() bool { return m.damage != nil }

func (m *mutation) pendingFor(p part.Info) bool {
	return max(m.number, m.byPartition[p.DataPartition()]) > p.DataVersion()
}

func mutationNumber(file string) (int64, bool) {
	digits, prefixed := strings.CutPrefix(file, "mutation_")
	digits, suffixed := strings.CutSuffix(digits, ".txt")
	if !prefixed || !suffixed {
		return 0, false
	}
	number, err := strconv.ParseInt(digits, 10, 64)
	return number, err == nil
}

// mutationNumbers returns those of all mutation files, pending or not.
func (l *listing) mutationNumbers() map[int64]bool {
	numbers := map[int64]bool{}
	for _, m := range l.members {
		if number, ok := mutationNumber(m.name); ok {
			numbers[number] = true
		}
	}
	return numbers
}

// readMutations fills l with the mutations that are pending for any of its parts.
func (s *storage) readMutations(ctx context.Context, l *listing) error {
	oldest := int64(math.MaxInt64)
	for _, p := range l.parts {
		oldest = min(oldest, p.DataVersion())
	}
	for _, p := range l.damaged {
		oldest = min(oldest, p.DataVersion())
	}
	add := func(file vfs.Path, number int64) error {
		var text []byte
		info, err := file.Stat(ctx)
		if err == nil {
			text, err = file.ReadFile(ctx, maxMutationFile)
		}
		if vfs.IsMissing(err) {
			return vfs.ErrChanged
		}
		var m *mutation
		if err == nil {
			m, err = parseMutation(string(text), number)
		}
		if err != nil {
			if err = fmt.Errorf("table %s, file %s: %w", s.label, file.Base(), err); !part.IsDamage(err) {
				return err
			}
			m = &mutation{number: cmp.Or(number, math.MaxInt64), damage: err}
		}
		if m.written = info.Stamp.Modified(); len(m.commands) > 0 || m.dropsProjection || m.isDamaged() {
			l.mutations = append(l.mutations, m)
		}
		return nil
	}
	for _, m := range l.members {
		path := m.Path.Join(m.name)
		if number, ok := mutationNumber(m.name); ok && number > oldest {
			if err := add(path, number); err != nil {
				return err
			}
		}
		if m.name != backup.MutationsFolder || m.isPart() {
			continue
		}
		entries, err := path.List(ctx)
		if err != nil {
			return err
		}
		for _, entry := range slices.DeleteFunc(entries, vfs.Entry.IsJunk) {
			if err := add(path.Join(entry.Name), 0); err != nil {
				return err
			}
		}
	}
	slices.SortStableFunc(l.mutations, func(a, b *mutation) int { return cmp.Compare(a.number, b.number) })
	return nil
}

// parseMutation keeps only the commands that change how an older part is read.
func parseMutation(text string, number int64) (*mutation, error) {
	header, commands, _ := strings.Cut(text, "\ncommands: ")
	m := &mutation{number: number, byPartition: map[string]int64{}}
	if err := m.readNumbers(header); err != nil {
		return nil, err
	}
	if !strings.Contains(commands, "\n") {
		return nil, errs.Corrupt("it is cut short")
	}
	all, err := parse.MutationFile(text)
	if err != nil && !changesOnlyRows(commands) {
		return nil, badMetadata(err)
	}
	for _, command := range all {
		switch command.Kind {
		case parse.MutateRenameColumn, parse.MutateDropColumn, parse.MutateClearColumn, parse.MutateModifyColumn,
			parse.MutateDropIndex, parse.MutateClearIndex:
			m.commands = append(m.commands, command)
		case "DROP PROJECTION", "CLEAR PROJECTION":
			m.dropsProjection = true
		default:
			if !isInvisible(command.Kind) {
				return nil, errs.Unsupported("an unfinished mutation %s", command.Kind)
			}
		}
	}
	return m, nil
}

// readNumbers reads the lines before the commands.
func (m *mutation) readNumbers(header string) (err error) {
	for line := range strings.Lines(header) {
		line = strings.TrimSpace(line)
		if digits, ok := strings.CutPrefix(line, "block number: "); ok {
			m.number, err = strconv.ParseInt(digits, 10, 64)
		} else if partition, digits, ok := strings.Cut(line, "\t"); ok {
			m.byPartition[partition], err = strconv.ParseInt(digits, 10, 64)
		}
		if err != nil {
			return errs.Corrupt("%.60q is malformed", line)
		}
	}
	return nil
}

// isInvisible reports the commands that ClickHouse's SELECT disregards while they are pending.
func isInvisible(kind parse.MutationKind) bool {
	verb, object, _ := strings.Cut(string(kind), " ")
	return slices.Contains([]string{"UPDATE", "DELETE", "MATERIALIZE", "APPLY", "REWRITE", "RECOMPRESS", "ADD", "COMMENT"}, verb) ||
		slices.Contains([]string{"PROJECTION", "STATISTICS", "STATISTIC", "TTL"}, object)
}

// changesOnlyRows keeps an expression that we cannot parse, and need not, from blocking a table.
func changesOnlyRows(commands string) bool {
	verb, _, _ := strings.Cut(strings.TrimPrefix(commands, "("), " ")
	return (verb == "UPDATE" || verb == "DELETE") && !strings.Contains(commands, " COLUMN ") && !strings.Contains(commands, " INDEX ") &&
		!strings.Contains(commands, " PROJECTION ")
}

// reaches reports whether a command, which may be limited to one partition, applies to a part.
func reaches(command parse.Mutation, p part.Info) (bool, error) {
	if command.Partition == nil {
		return command.PartitionID == "" || command.PartitionID == p.DataPartition(), nil
	}
	var fields []string
	for _, value := range parse.KeyElements(command.Partition) {
		field, ok := partitionField(value)
		if !ok {
			return false, errs.Unsupported("an unfinished %s IN PARTITION whose value is no integer or date", command.Kind)
		}
		fields = append(fields, field)
	}
	const hashedLength = 32 // the id of a partition whose key is of other types
	id := p.DataPartition()
	if len(id) == hashedLength && !strings.Contains(id, "-") {
		return false, errs.Unsupported("an unfinished %s IN PARTITION where partition ids are hashes", command.Kind)
	}
	return id == cmp.Or(strings.Join(fields, "-"), "all"), nil
}

// partitionField spells an integer or a date as it stands in a partition's id.
func partitionField(value parse.Expr) (string, bool) {
	literal, ok := value.(*parse.Literal)
	if !ok {
		return "", false
	}
	if day, err := time.Parse(time.DateOnly, literal.Text); err == nil {
		return day.Format("20060102"), true
	}
	number, err := strconv.ParseInt(literal.Text, 10, 64)
	return strconv.FormatInt(number, 10), err == nil
}

// forgetLaterClears keeps a CLEAR COLUMN from hiding what was frozen before it. Only a part with a
// later number proves that it came before the FREEZE.
func (l *listing) forgetLaterClears() {
	for _, m := range l.mutations {
		if !slices.ContainsFunc(l.parts, func(p placedPart) bool { return max(p.MaxBlock, p.Mutation) >= m.number }) {
			m.commands = slices.DeleteFunc(m.commands, func(command parse.Mutation) bool { return command.Kind == parse.MutateClearColumn })
		}
	}
}
