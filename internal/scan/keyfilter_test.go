package scan_test

import "testing"

func TestJoinKeysReachTheScan(t *testing.T) {
	db := open(t)
	const keys = " AS l JOIN (SELECT toInt64(arrayJoin([70, 1500])) AS id) AS r ON l.id = r.id"
	for from, granules := range map[string]int64{
		"wide": 2,
		"(SELECT toNullable(id) AS id FROM wide)":                                                   2,
		"(SELECT id, max(mark) FROM wide GROUP BY id)":                                              2,
		"(SELECT DISTINCT id FROM wide)":                                                            2,
		"(SELECT id FROM (SELECT id, count() OVER (PARTITION BY id) AS n FROM wide) WHERE n = 1)":   2,
		"(SELECT id FROM wide WHERE mark = 1 UNION ALL SELECT id FROM wide WHERE mark != 1)":        4,
		"(SELECT a.id AS id FROM wide AS a LEFT JOIN wide AS b ON a.id = b.id)":                     4,
		"(SELECT id FROM (SELECT id, count() OVER (PARTITION BY mark) AS n FROM wide) WHERE n > 0)": 32,
		"(SELECT id FROM wide ORDER BY id LIMIT 2048)":                                              32,
	} {
		sql := "SELECT sum(l.id) FROM " + from + keys
		out, figures, err := db.Run(sql, "TSV")
		if err != nil || string(out) != "1570\n" || figures.RowsRead != granules*granuleRows {
			t.Errorf("%s gave %q from %d rows (%v), want 1570 from %d granules", sql, out, figures.RowsRead, err, granules)
		}
	}
}

func TestJoinKeysSpareOtherColumns(t *testing.T) {
	db := open(t)
	want := db.Stats("SELECT body FROM wide WHERE mark = 1").BytesRead
	const sql = "SELECT body FROM wide JOIN (SELECT materialize(1) AS mark) AS r USING (mark)"
	if got := db.Stats(sql).BytesRead; got != want {
		t.Errorf("read %d bytes, want %d", got, want)
	}
	if got := db.Stats(sql + " SETTINGS enable_join_runtime_filters = 0").BytesRead; got <= want {
		t.Errorf("without the filter, read only %d bytes", got)
	}
}
