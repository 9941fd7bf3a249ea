package differential

// refiltered puts a condition over a subquery, where it may or may not be pushed down.
func (a author) refiltered() query {
	s := a.source()
	outer := scope{dice: a.dice, leaves: []leaf{{sql: "k", of: int64Type}, {sql: "s", of: stringType}, {sql: "n", of: uint8Type}}}
	number, text := s.expression(kindInt, a.IntN(2)), s.expression(kindString, a.IntN(2))
	var inner *phrase
	switch a.IntN(4) {
	case 0:
		inner = compose("SELECT @ AS k, @ AS s, count() AS n FROM @@ GROUP BY "+
			a.choose("k, s|k, s|ROLLUP(k, s)|GROUPING SETS ((k), (s), ())"), number, text, s.from, a.where(s))
	case 1:
		inner = compose("SELECT @ AS k, @ AS s, row_number() OVER (PARTITION BY @ ORDER BY "+s.row+") AS n FROM @@",
			number, text, pick(a.dice, []*phrase{number, text}), s.from, a.where(s))
	case 2:
		inner = compose("SELECT DISTINCT @ AS k, @ AS s, 1 AS n FROM @@ ORDER BY k, s"+a.choose("| LIMIT 9| LIMIT 1 BY k"), number, text, s.from, a.where(s))
	default:
		inner = compose("SELECT @ AS k, @ AS s, arrayJoin([1, 2]) AS n FROM @@", number, text, s.from, a.where(s))
	}
	// Each uses n, since ClickHouse gives no row for the empty grouping set once it has no aggregate.
	form := a.choose("SELECT * FROM (@) WHERE @|WITH c AS (@) SELECT s, n FROM c WHERE @|SELECT count() AS rows, max(n) AS most FROM (@) WHERE @")
	return query{phrase: compose(form, inner, outer.expression(kindBool, a.IntN(2)))}
}

// shapes are whole queries over the tables a and b; scope.fill explains the braces, which see a.
// A RANGE frame gets no NULLs, which ClickHouse counts as near to any number.
// Its correlated count() of no rows is NULL.
var shapes = lines(`
		SELECT id, r.n AS n FROM (SELECT id, {Int} AS k FROM a) AS l {INNER|LEFT|RIGHT|FULL} JOIN (SELECT toUInt8(id % 9) AS k, count() AS n FROM b GROUP BY k) AS r USING (k)
		SELECT k, n, m FROM (SELECT {Str} AS k, count() AS n FROM a GROUP BY k) AS l {INNER|LEFT|RIGHT|FULL} JOIN (SELECT b2 AS k, max(id) AS m FROM b GROUP BY k) AS r USING (k)
		SELECT x.id AS i, y.id AS j, z.id AS k FROM (SELECT id, {Int} AS v FROM a WHERE {Bool}) AS x {INNER|LEFT|FULL} JOIN b AS y ON x.v = y.id {INNER|LEFT|RIGHT} JOIN a AS z ON z.id = y.id + 1 WHERE {x|y|z}.id {#Op} {0|3|50}
		SELECT x.id AS i, y.id AS j FROM a AS x, b AS y WHERE x.id = y.id + {#Small} AND y.b1 {#Op} {#Small}
		SELECT id FROM a WHERE {|NOT }EXISTS (SELECT 1 FROM b WHERE b.id = a.id + {#Small} AND b.id % 3 = 0) AND {Bool}
		SELECT id, ifNull((SELECT {count|max|sum}(b.id) FROM b WHERE b.id % 50 = a.id), 0) AS n FROM a WHERE id < 80 AND {Bool}
		SELECT id FROM a WHERE ({Int}, {Str}) {IN|NOT IN} (SELECT b1, b2 FROM b)
		SELECT _part AS p, _partition_id AS q, count() AS n, max(_part_offset) AS o, min(_block_number) AS b FROM a WHERE {Bool} GROUP BY p, q
		SELECT id, _part_offset AS o FROM a WHERE _part_offset {#Op} {#Small} AND {Bool}
		SELECT id FROM a PREWHERE {Bool} WHERE {Bool}
		SELECT id FROM a WHERE {Bool} QUALIFY rank() OVER (PARTITION BY {Key} ORDER BY {Key}) <= 2
		SELECT id FROM a ORDER BY {Key}{| DESC} LIMIT {#Small} WITH TIES
		SELECT id, sum(id) OVER (ORDER BY toInt32(ifNull({Int}, 0) % 50){| DESC} RANGE BETWEEN {#Small} PRECEDING AND {#Small} FOLLOWING) AS n FROM a
		SELECT toInt32(ifNull({Int}, 0) % 50) AS k, count() AS n FROM a WHERE {Bool} GROUP BY k ORDER BY k WITH FILL{| FROM -3 TO 9| STEP 2}
		SELECT DISTINCT ON (k) {Key} AS k, id FROM a ORDER BY id{| DESC}
		SELECT {Array} AS k, count() AS n FROM a GROUP BY k
		SELECT id, k, v FROM (SELECT id, {Map} AS m FROM a) {|LEFT }ARRAY JOIN m.keys AS k, m.values AS v
		SELECT id, arrayJoin({Array}) AS x FROM a WHERE {Bool}
		SELECT sumMerge(s) AS total, uniqExactMerge(u) AS kinds FROM (SELECT sumState({Int}) AS s, uniqExactState({StateKey}) AS u FROM a GROUP BY {Key})`)

func (a author) shaped() query {
	return query{phrase: newScope(a.dice, a.tables[0], "", true).fill(pick(a.dice, shapes), 1)}
}
