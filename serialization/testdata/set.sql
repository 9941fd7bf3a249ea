-- A set index holds its columns in the bulk form.
SET allow_deprecated_database_ordinary = 1;
CREATE DATABASE f ENGINE = Ordinary;
CREATE TABLE f.t (
    n Nullable(Int16), s String, a Array(Array(String)), lc LowCardinality(Nullable(String)), m Map(String, UInt8),
    INDEX i (n, s, a, lc, m) TYPE set(0)
) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO f.t VALUES (-1, 'one', [['a'], [], ['b', 'c']], 'x', {'k': 1}), (NULL, '', [], NULL, {}), (3, 'three', [['d']], 'x', {'p': 2, 'q': 3});
