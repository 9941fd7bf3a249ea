package differential

import "strings"

// lines splits a table of forms at line ends and at " ; ".
func lines(text string) []string {
	return strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\n\t\t", " ; "), " ; ")
}

var unions = map[kind][]kind{
	// Floats are no keys: which of 0 and -0, or of two NaNs, stands for both is left to chance.
	"Key": {kindInt, kindInt, kindInt, kindString, kindString, kindString, kindDate, kindTime, kindDecimal, kindBool, kindAtom, kindWide},
	// Where only rows are counted or matched they are, as stored: arithmetic may give either of two NaNs.
	"FloatKey": {kindFloat, kindOddFloat},
	"Num":      {kindInt, kindInt, kindFloat},
	"StateKey": {kindInt, kindString, kindDate, kindTime, kindDecimal, kindBool, kindAtom},
	"Number":   {kindInt, kindInt, kindInt, kindFloat, kindOddFloat, kindDecimal, kindWide, kindBool},
	"Day":      {kindDate, kindTime},
	"Any": {
		kindInt, kindInt, kindInt, kindString, kindString, kindFloat, kindDecimal, kindDate, kindTime, kindBool, kindWide,
		kindAtom, kindInts, kindStrings, kindArray, kindMap, kindOpaque,
	},
}

var constants = map[kind]func(dice) string{
	kindInt:    among("0|1|2|3|5|10|100|255|256|-1|-7|1000|70000|5000000000"),
	kindFloat:  quarters,
	kindString: words,
	"Small":    among("1|2|3|4|7"),
	"Op":       among("=|=|!=|<|<=|>|>="),
	"Unit":     among("DAY|WEEK|MONTH|QUARTER|YEAR"),
	"Like":     among("'a%'|'ash%'|'%b%'|'%sh'|'a_'|'%ash%b%'|'fir\\\\_1%'|'%élm%'|'% birch %'|'ab'|'%'|''|'Ab%'"),
	"Token":    among("'ash'|'birch'|'ab'|'12'|'élm'|'a'"),
}

// standIns are for tables that have no column of a kind.
var standIns = map[kind]string{
	kindInt: "{#Int}", kindWide: "toInt128({Int})", kindFloat: "({Int} % 100 / 4)", kindDecimal: "toDecimal64({Int} % 1000, 2)",
	kindString: "toString({Int})", kindDate: "(toDate('2024-02-20') + toInt16({Int} % 400))",
	kindTime: "(toDateTime('2024-02-28 22:00:00') + toInt32({Int} % 400) * 1000)", kindAtom: "toFixedString(toString({Int} % 10), 3)",
	kindInts: "range(toUInt8(abs(ifNull({Int}, 0) % 4)))", kindStrings: "splitByChar(' ', ifNull({Str}, ''))", kindArray: "[{Int}, NULL]",
	kindBool: "({Int} % 2 = 0)", kindMap: "map('a', {Int}, 'b', NULL)", kindOpaque: "({Int}, {Str})",
	kindOddFloat: "{toFloat32|toFloat64|toFloat64}([nan, 0., -0., 1.][CAST(1 + abs(ifNull({Int}, 0) % 4) AS UInt8)])", // LowCardinality would lose -0
}

// forms holds the expressions of each kind; scope.fill explains the braces.
// No NULL is sought among strings, because ClickHouse's indexOf takes it for ”.
var forms = map[kind][]string{
	kindInt: lines(`
		({Int} {+|-|*} {Int}) ; ({Int} {+|-|*} {#Int}) ; ({#Int} - {Int}) ; ({Int} % {#Small}) ; intDiv({Int}, {#Small})
		{intDivOrZero|moduloOrZero}({Int}, {Int}) ; positiveModulo({Int}, {#Small}) ; {abs|negate|sign|bitNot|bitCount}({Int})
		{bitAnd|bitOr|bitXor}({Int}, {Int}) ; {bitShiftLeft|bitShiftRight}({Int}, {#Small}) ; {least|greatest}({Int}, {#Small})
		{toInt8|toUInt8|toInt16|toUInt32|toInt64|toUInt64}({Int}) ; {toInt32OrZero|toUInt8OrNull|toInt64OrNull}({Str})
		accurateCastOrNull({Int}, '{UInt8|Int16|UInt32}') ; toInt64({Dec}) ; toUInt8({Bool}) ; {round|floor|ceil}({Int} % 1000, -1)
		if({Bool}, {Int}, {#Small}) ; if({Bool}, toInt32({Int}), NULL) ; multiIf({Bool}, {#Int}, {Bool}, toInt32({Int}), {#Int})
		CASE {Int} WHEN 1 THEN 10 WHEN 2 THEN 20 ELSE {#Int} END ; {ifNull|coalesce|nullIf}({Int}, {#Small}) ; toNullable({Int})
		{length|lengthUTF8|ascii}({Str}) ; {position|positionCaseInsensitive|countSubstrings}({Str}, {#Token}) ; position({Str}, {Str})
		{toYear|toMonth|toDayOfMonth|toDayOfWeek|toDayOfYear|toQuarter|toYYYYMM|toYYYYMMDD|toISOWeek|toWeek}({Day})
		{toHour|toMinute|toSecond|toUnixTimestamp}({Time}) ; dateDiff('{day|month|year|hour|week}', {Day}, {Day})
		{length|arraySum|arrayMin|arrayMax|arrayUniq}({Ints}) ; length({Array}) ; length({Map}) ; {Ints}[{#Small}] ; {Ints}[toInt8({Int} % 3)]
		{indexOf|countEqual}({Ints}, {#Small}) ; indexOf({Strs}, ifNull({Str}, '')) ; {arrayCount|arrayFirst|arrayFirstIndex}(x -> x > {#Small}, {Ints})
		{cityHash64|sipHash64|xxHash64|murmurHash3_32}({Str}) ; {cityHash64|intHash32|intHash64}({Int})`),
	kindWide: lines(`({Wide} {+|-|*} {Int}) ; ({Wide} % {#Small}) ; {abs|negate|toInt256}({Wide}) ; if({Bool}, {Wide}, 1)`),
	kindFloat: lines(`
		({Float} {+|-|*} {Num}) ; ({Num} / {2|4|-8}) ; ({Float} {+|*} {#Float}) ; {abs|negate|floor|ceil|round|trunc}({Float})
		toFloat64({Int}) ; toFloat32({Int} % 1000) ; toFloat64({Dec}) ; toFloat64OrNull({Str}) ; if({Bool}, {Float}, {#Float})
		{ifNull|nullIf}({Float}, {#Float})`),
	kindDecimal: lines(`
		({Dec} {+|-|*} {Dec}) ; ({Dec} {+|-|*|/} {#Small}) ; {abs|negate|round|floor|ceil}({Dec}) ; round({Dec}, 1) ; if({Bool}, {Dec}, {Dec})
		{toDecimal32|toDecimal64|toDecimal128}({Dec}, {1|3}) ; {least|greatest}({Dec}, {Dec}) ; toDecimal64OrNull({Str}, 2)`),
	kindString: lines(`
		{lower|upper|lowerUTF8|upperUTF8|reverseUTF8|trimBoth|trimLeft|hex|base64Encode}({Str}) ; concat({Str}, {Str}) ; ({Str} || {#Str})
		concat({Str}, '-', {Int}) ; substringUTF8({Str}, {1|2|-1}, {#Small}) ; {leftUTF8|rightUTF8|repeat}({Str}, {#Small})
		{replaceAll|replaceOne}({Str}, {#Token}, {#Str}) ; replaceRegexpAll({Str}, '[a-c]+', '<\\0>') ; extract({Str}, '([a-z]+)h')
		leftPadUTF8({Str}, 5, '*') ; substringIndex({Str}, ' ', {1|-1}) ; concatWithSeparator(',', {Str}, {Str})
		toString({Int}) ; toString({Day}) ; toString({Dec}) ; toString({Wide}) ; toString({Ints}) ; toString({Strs}) ; hex({Atom})
		if({Bool}, {Str}, {#Str}) ; if({Bool}, {Str}, {Str}) ; multiIf({Bool}, {#Str}, {Bool}, {Str}, NULL) ; {least|greatest}({Str}, {Str})
		{ifNull|coalesce|nullIf}({Str}, {#Str}) ; coalesce({Str}, {Str}) ; toLowCardinality({Str}) ; {Strs}[{1|2|-1}]
		transform({Int}, [1, 2, 3], ['one', 'two', 'three'], 'many') ; arrayStringConcat({Strs}, '+')
		formatDateTime({Day}, '{%Y-%m|%F %T|%j %a|%H:%i}') ; dateName('{month|weekday}', {Day})`),
	kindDate: lines(`
		{toDate|toDate32|toStartOfMonth|toMonday|toStartOfQuarter|toStartOfYear|toLastDayOfMonth|toStartOfWeek}({Day}) ; ({Date} {+|-} {#Small})
		({Date} + INTERVAL {#Small} {#Unit}) ; {addDays|addMonths|addWeeks}({Date}, {Int} % 20) ; if({Bool}, {Date}, {Date})
		{least|greatest|coalesce}({Date}, {Date}) ; dateTrunc('{month|year|week}', {Day})`),
	kindTime: lines(`
		{toStartOfDay|toStartOfHour|toStartOfMinute|toStartOfFifteenMinutes|toDateTime}({Time}) ; toDateTime({Date}) ; ({Time} + {#Small})
		({Time} + INTERVAL {#Small} {HOUR|MINUTE|SECOND|DAY|MONTH}) ; toStartOfInterval({Time}, INTERVAL {#Small} {MINUTE|HOUR|DAY})
		toTimeZone({Time}, '{UTC|America/New_York|Asia/Tokyo}') ; toDateTime64({Time}, {0|3|6}) ; {addHours|addSeconds}({Time}, {Int} % 50)`),
	kindBool: lines(`
		({Bool} AND {Bool}) ; ({Bool} AND {Bool}) ; ({Bool} OR {Bool}) ; ({Bool} OR {Bool}) ; (NOT {Bool}) ; (NOT {Bool}) ; xor({Bool}, {Bool})
		({Bool} AND {Bool} AND {Bool}) ; (({Bool} AND {Bool}) OR {Bool}) ; if({Bool}, {Bool}, {Bool}) ; ifNull({Bool}, {0|1})
		({Num} {#Op} {Num}) ; ({Int} {#Op} {#Int}) ; ({Str} {#Op} {Str}) ; ({Day} {#Op} {Day}) ; ({Dec} {#Op} {Dec}) ; ({Dec} {#Op} {#Small})
		({Wide} {#Op} {Int}) ; (({Int}, {Str}) {#Op} ({#Small}, {#Str})) ; (({Int}, {Str}) IN (({#Small}, {#Str}), (0, '')))
		({Int} {IN|NOT IN} ({#Int}, {#Small}, {#Small})) ; ({Key} IS {|NOT }NULL) ; {isNaN|isFinite}({Float})
		({Num} {IN|NOT IN} ({#Int}, {#Float}, {#Small})) ; ({Dec} {IN|NOT IN} ({#Small}, {#Float})) ; ({Wide} {IN|NOT IN} ({#Int}, {#Float}, 1.))
		({Str} {LIKE|NOT LIKE|ILIKE} {#Like}) ; {startsWith|endsWith}({Str}, {Str}) ; {empty|notEmpty}({Array})
		has({Ints}, {Int}) ; {hasAny|hasAll}({Strs}, {Strs}) ; {arrayExists|arrayAll}(x -> x {#Op} {Int}, {Ints})`),
	kindInts: lines(`
		{arraySort|arrayReverseSort|arrayReverse|arrayDistinct|arrayCompact|arrayPopBack|arrayEnumerate|arrayEnumerateUniq|arrayCumSum}({Ints})
		arrayMap(x -> x {+|*} ifNull({Int}, 1), {Ints}) ; arrayFilter(x -> x {#Op} {Int}, {Ints}) ; arrayMap(x -> length(x), {Strs})
		arraySlice({Ints}, {1|2|-2}, {#Small}) ; arrayConcat({Ints}, [{#Small}]) ; arrayPushFront({Ints}, {#Small}) ; arrayResize({Ints}, {#Small})
		if({Bool}, {Ints}, [])`),
	kindStrings: lines(`
		{arraySort|arrayReverse|arrayDistinct|arrayPopFront}({Strs}) ; arrayMap(x -> toString(x), {Ints}) ; arrayConcat({Strs}, {Strs})
		arrayFilter(x -> x LIKE {#Like}, {Strs}) ; arraySort(x -> (length(x), x), {Strs}) ; mapKeys({Map}) ; splitByChar(',', ifNull({Str}, ''))
		extractAll(ifNull({Str}, ''), '[a-z]+')`),
	kindArray: lines(`
		[{Key}] ; [{Str}, {Str}] ; {arrayReverse|arrayPopBack}({Array}) ; arraySlice({Array}, 2) ; mapValues({Map}) ; arrayZip(arrayResize({Ints}, 2), arrayResize({Strs}, 2))
		arrayMap(x -> (x, {Key}), {Array}) ; arrayFilter(x -> {Bool}, {Array})`),
	kindMap:    lines(`map('a', {Key}) ; mapFilter((k, v) -> k {#Op} 'b', {Map}) ; mapApply((k, v) -> (upper(k), v), {Map})`),
	kindOpaque: lines(`({Any}, {Any}) ; CAST({Key} AS Dynamic) ; {Array}[{1|-1}] ; {Map}['b']`),
}

// finalForms are shown and not computed with: their last digit may differ, or they cut a character in two.
var finalForms = lines(`
		{sqrt|exp|log|sin|cbrt|atan}({Num} % 100) ; pow({Num} % 100, 2) ; ({Num} / {Num}) ; round({Num} / 7, 2) ; arrayAvg({Ints})
		substring({Str}, {Int} % 5 + 6, {#Small}) ; {left|right}({Str}, {#Small}) ; reverse({Str}) ; toString({Any}) ; toJSONString({Any})
		toTypeName({Any}) ; isNull({Any})`)

// In comparisons and predicates "@" is a leaf, and "?" a value of its type.
var comparisons = lines(`
		@ {#Op} ? ; @ {#Op} ? ; @ {#Op} ? ; ? {#Op} @ ; @ = ? ; @ {|NOT }BETWEEN ? AND ? ; @ {IN|NOT IN} (?, ?, ?) ; @ IN (?)
		@ > ? AND @ <= ? ; @ = ? OR @ = ? OR @ = ? ; NOT (@ {#Op} ?) ; @ IS {|NOT }NULL ; @ IN (?, NULL) ; ifNull(@ {#Op} ?, {0|1})`)

var predicates = map[kind][]string{
	kindInt: lines(`
		@ {#Op} {#Int} ; @ {#Op} {#Float} ; @ {+|-|*} {#Int} {#Op} ? ; intDiv(@, 10) {#Op} {#Small} ; negate(@) {#Op} {#Int} ; @ % {3|5|7} {#Op} 1
		{toInt8|toUInt8|toInt64|toUInt64|toFloat64|abs}(@) {#Op} {#Int} ; toString(@) {#Op} '2' ; @ {IN|NOT IN} ({#Int}, {#Int}) ; @ != 0 AND intDiv(100, @) > 3
		has([?, ?], @) ; @ {IN|NOT IN} (?, {#Float}, {-1|256|1e10|nan|'2'})`),
	kindFloat:   lines(`@ {#Op} {#Int} ; {floor|round|negate|abs}(@) {#Op} {#Small} ; isNaN(@) ; @ * {2|-2} {#Op} ? ; @ {IN|NOT IN} ({nan|0.|-0.|0}, ?)`),
	kindDecimal: lines(`@ {#Op} {#Small} ; {round|negate|toInt32}(@) {#Op} {#Small}`),
	kindString: lines(`
		@ {LIKE|NOT LIKE|ILIKE} {#Like} ; lower(@) LIKE {#Like} ; lower(@) {#Op} ? ; {startsWith|endsWith|hasToken}(@, {#Token}) ; {empty|notEmpty}(@)
		match(@, '{^ash|b.*h|^a$|birch }') ; multiSearchAny(@, [{#Token}, {#Token}]) ; length(@) {#Op} {#Small} ; substring(@, 1, 1) {#Op} 'a'`),
	kindDate: lines(`
		toYYYYMM(@) {#Op} {202312|202401|202404} ; toYear(@) {#Op} 2024 ; {toStartOfMonth|toMonday}(@) {#Op} '2024-01-01' ; toDayOfWeek(@) {#Op} 3
		@ {#Op} toDateTime('2024-01-01 {00|12}:00:00') ; @ + {#Small} {#Op} ? ; toMonth(@) {#Op} {#Small}
		@ {IN|NOT IN} (?, toDateTime('2024-01-01 {00|12}:00:00'))`),
	kindTime: lines(`
		toYYYYMM(@) {#Op} {202312|202401|202404} ; toDate(@) {#Op} '{2023-12-31|2024-01-01|2024-03-31}' ; toHour(@) {#Op} {#Small}
		{toStartOfHour|toStartOfDay}(@) {#Op} '2024-01-01 00:00:00' ; @ {#Op} toDate('2024-01-01') ; toUnixTimestamp(@) {#Op} 1704067200
		@ {#Op} toDateTime64('2024-01-01 00:00:00.5', 3) ; toDate(@, 'Asia/Tokyo') {#Op} '2024-01-01' ; @ + INTERVAL 1 {DAY|MONTH} {#Op} ?
		@ {IN|NOT IN} (?, {toDate|toDate32}('2024-01-01'))`),
	kindInts:    lines(`has(@, {#Small}) ; {hasAny|hasAll}(@, [{#Small}, 0]) ; {empty|notEmpty}(@) ; @ {#Op} [{#Small}] ; indexOf(@, {#Small}) {#Op} 1`),
	kindStrings: lines(`has(@, {#Token}) ; NOT has(@, {#Str}) ; {hasAny|hasAll}(@, [{#Token}, {#Str}]) ; {empty|notEmpty}(@)`),
	kindMap:     lines(`mapContains(@, '{a|d|z}') ; has(mapKeys(@), '{a|e}') ; notEmpty(@)`),
}

// aggregates do not depend on the order of their rows.
var aggregates = lines(`
		count() ; count({Key}) ; countIf({Bool}) ; count(DISTINCT {Key}) ; {uniqExact|uniq}({Key}) ; uniqExact({Key}, {Key}) ; uniqExactIf({Key}, {Bool})
		{sum|sumOrNull|sumDistinct|sumWithOverflow}({Int}) ; sum({Dec}) ; sum({Wide}) ; sum({Float} % 64) ; {sumIf|avgIf|maxIf|minOrNullIf}({Int} % 1000, {Bool})
		avg({Int} % 1000) ; avg({Dec}) ; {min|max|minOrNull|maxOrDefault}({Key}) ; {min|max}({Key}) ; {minIf|maxIf}({Key}, {Bool}) ; {min|max}({Ints})
		{argMin|argMax}({Key}, ROW) ; argMaxIf({Key}, ROW, {Bool}) ; {groupBitOr|groupBitAnd|groupBitXor}({Int})
		arraySort({groupArray|groupUniqArray|groupArrayDistinct}({Key})) ; arraySort(groupArrayIf({Key}, {Bool})) ; groupArraySorted(3)({Key})
		{sumArray|maxArray|uniqExactArray|countArray|sumForEach}({Ints}) ; arraySort(groupUniqArrayArray({Strs})) ; sumMap(map(ifNull({Str}, ''), 1))
		{quantileExact|quantileExactLow|quantileExactHigh}({0.1|0.5|0.9})({Int}) ; quantilesExact(0.25, 0.75)({Int}) ; round({varPop|stddevPop}({Int} % 10) + 0.000013, 4)
		finalizeAggregation({sumState|maxState|uniqExactState}({Int})) ; (max({Int}) - min({Int})) ; (sum({Int} % 100) / count())`)

// windowFunctions take an order without ties.
var windowFunctions = lines(`
		row_number() ; count() ; sum({Int}) ; {min|max|first_value|last_value|any}({Key}) ; avg({Int} % 1000) ; countIf({Bool})
		{lagInFrame|leadInFrame}({Key}) ; {lagInFrame|leadInFrame|nth_value}({Key}, 2) ; uniqExact({Key})`)
