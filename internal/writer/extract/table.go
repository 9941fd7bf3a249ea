package extract

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/writer/dump"
	"github.com/mergetree/mergetree/internal/writer/logfile"
	"github.com/mergetree/mergetree/parse"
)

// noPartition is the id of the partition of a table without a partition key.
const noPartition = "all"

var errAltered = errors.New("its definition changed meanwhile; run the command again")

// A tableJob writes the rows of one table.
type tableJob struct {
	*extraction
	object *dump.Object
	folder folder
	copied map[string]bool // the parts that earlier attempts have finished

	// These are of the present attempt.
	direct    *session.Direct
	renumbers bool // the parts are of partitions that the definition does not explain, and become one
	written   Written
}

// write is one attempt, which sees one set of parts.
func (t *tableJob) write(d *session.Direct) error {
	t.direct, t.written = d, Written{Name: t.object.String()}
	expected, err := onlyShard(d.Context, t.object.Holder)
	if err != nil {
		return err
	}
	if expected.Kind != catalog.MergeTree {
		return t.writeLog(expected)
	}
	one, err := d.Query(selectFrom(t.object.Holder, []parse.Expr{&parse.Literal{Kind: parse.Number, Text: "1"}}))
	if err != nil {
		return err
	}
	table := scanOf(one.Node).Table
	if !sameDefinition(table.Table, expected) {
		return errAltered
	}
	unwanted := func(p part.Info) bool { return !t.choice.wantsPartition(t.object, p.DataPartition()) }
	parts := slices.DeleteFunc(slices.Clone(table.Snapshot.Parts), func(p *catalog.TablePart) bool { return unwanted(p.Info) })
	t.renumbers = len(table.PartitionKey.Exprs) == 0 && slices.ContainsFunc(parts, func(p *catalog.TablePart) bool { return p.Partition != noPartition })
	others, err := t.copyParts(parts)
	if err != nil {
		return err
	}
	rest := table.Snapshot.With(others)
	rest.Damaged = slices.DeleteFunc(slices.Clone(table.Snapshot.Damaged), func(p *catalog.DamagedPart) bool { return unwanted(p.Info) })
	if len(rest.Parts)+len(rest.Damaged) > 0 {
		if err := t.rewriteParts(rest); err != nil {
			return err
		}
	}
	return t.addNotes(table.Snapshot)
}

// markFolder adds the file that is there even without rows. A Log table needs none, but git and zip would lose an empty folder.
func (t *tableJob) markFolder() error {
	if kind := t.object.Holder.Kind; kind == catalog.Set || kind == catalog.Join {
		return t.folder.append(logfile.Staging, nil)
	}
	return t.folder.append("format_version.txt", []byte("1"))
}

// onlyShard refuses to put the parts of several shards into one table, where FINAL would merge them.
func onlyShard(ctx context.Context, table *catalog.Table) (*catalog.Table, error) {
	if err := table.Readable(); err != nil || !table.IsSharded() {
		return table, err
	}
	shares, err := table.Shares(ctx)
	if err != nil {
		return nil, err
	}
	if len(shares) > 1 {
		return nil, errors.New("it has other rows on each shard; extract each shard from its own place, which in a BACKUP ON CLUSTER is shards/1, shards/2 and so on")
	}
	return shares[0].Table, nil
}

// scanOf returns the scan that gives a query its rows, as opposed to those of subqueries.
func scanOf(node plan.Node) *plan.Scan {
	for {
		if scan, ok := node.(*plan.Scan); ok {
			return scan
		}
		node = *node.Inputs()[0]
	}
}

func sameDefinition(a, b *catalog.Table) bool {
	return a == b || parse.FormatCreate(a.Definition, parse.OneLine) == parse.FormatCreate(b.Definition, parse.OneLine) &&
		slices.Equal(a.ColumnNames(), b.ColumnNames())
}

// copyParts returns the parts that have to be written anew. A damaged one is among them, since the
// damage may lie in an index.
func (t *tableJob) copyParts(parts []*catalog.TablePart) (others []*catalog.TablePart, err error) {
	var copies []*catalog.TablePart
	stillCopied := map[string]bool{}
	for _, p := range parts {
		if !t.mayCopy(p) {
			others = append(others, p)
		} else if copies, stillCopied[p.Name] = append(copies, p), t.copied[p.Name]; !t.copied[p.Name] {
			t.direct.Progress.Expect(int64(p.Rows))
		}
	}
	t.copied = stillCopied
	if err := t.folder.keepOnly(t.copied); err != nil {
		return nil, err
	}
	for _, p := range copies {
		switch err := t.copyPart(p); {
		case err == nil:
			t.written.Copied, t.written.Rows = t.written.Copied+1, t.written.Rows+int64(p.Rows)
		case !errors.Is(err, errs.ErrCorrupt) && !errors.Is(err, part.ErrEncrypted):
			return nil, err
		default:
			others = append(others, p)
			if err := t.folder.keepOnly(t.copied); err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(others, func(a, b *catalog.TablePart) int { return a.Compare(b.Info) })
	return others, nil
}

func (t *tableJob) mayCopy(p *catalog.TablePart) bool {
	_, named := part.ParseName(p.Name, false) // a part on its own may have any name
	return named && t.wantsFilesAsTheyAre() && !t.renumbers && p.StandsAlone(t.direct.Context)
}

func (t *tableJob) wantsFilesAsTheyAre() bool {
	return len(t.choice.conditions[t.object]) == 0 && !t.object.NeedsNewFiles
}

func (t *tableJob) copyPart(p *catalog.TablePart) error {
	if t.copied[p.Name] {
		return nil
	}
	files, err := p.Files(t.direct.Context)
	if err != nil {
		return err
	}
	var size, done, rowsDone int64
	for _, file := range files {
		size += file.Stored
	}
	out := t.folder.below(p.Name)
	err = p.Copy(t.direct.Context, func(name string, data []byte) error {
		done += int64(len(data))
		rows := int64(float64(p.Rows) * min(float64(done)/float64(size), 1))
		t.direct.Progress.Advance(rows-rowsDone, int64(len(data)))
		if rowsDone = rows; t.direct.Context.Err() != nil {
			return errs.OfContext(t.direct.Context)
		}
		return out.append(name, data)
	})
	t.copied[p.Name] = err == nil
	return err
}

func (t *tableJob) addNotes(snapshot *catalog.Snapshot) error {
	if t.choice.splitsKeys[t.object] {
		t.schema.Note("the rows of %s were chosen by more than their key, so FINAL may give some that others in the source replace", t.object)
	}
	mutations, err := snapshot.Mutations(t.direct.Context)
	for _, m := range mutations {
		for _, command := range m.Commands {
			if len(m.PartsToDo) > 0 && (strings.HasPrefix(command, "UPDATE") || strings.HasPrefix(command, "DELETE")) {
				t.schema.Note("%s has the rows as queries see them before this mutation ends: %s", t.object, secret.Hide(command))
			}
		}
	}
	return err
}
