-- Text indexes whose tokenizer or preprocessor decides what a search for tokens finds.

CREATE TABLE tokens (
    id UInt8, grams String, listed String, whole Array(String), words Array(String), lowered String, lowered_list Array(String),
    labels Map(String, String), derived String, maybe Nullable(String), coded LowCardinality(String), sparse String,
    INDEX grams grams TYPE text(tokenizer = ngrams(3)),
    INDEX listed listed TYPE text(tokenizer = splitByString([', ', ';'])),
    INDEX whole whole TYPE text(tokenizer = array),
    INDEX words words TYPE text(tokenizer = splitByNonAlpha),
    INDEX lowered lowered TYPE text(tokenizer = splitByNonAlpha, preprocessor = lower(lowered)),
    INDEX lowered_list lowered_list TYPE text(tokenizer = array, preprocessor = lower(lowered_list)),
    INDEX names mapKeys(labels) TYPE text(tokenizer = array),
    INDEX labels mapValues(labels) TYPE text(tokenizer = array),
    INDEX derived concat(derived, '!') TYPE text(tokenizer = ngrams(2), preprocessor = upper(concat(derived, '!'))),
    INDEX maybe maybe TYPE text(tokenizer = 'array'),
    INDEX coded coded TYPE text(tokenizer = ngrams),
    INDEX sparse sparse TYPE text(tokenizer = sparseGrams)
) ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 1;

INSERT INTO tokens SELECT id, s, s, [s, 'old oak'], [s, 'old oak'], s, [s], map(s, s), s, nullIf(s, 'birch'), s, s
FROM values('id UInt8, s String', (1, 'Birch Wood'), (2, 'elm, red fir;ash'), (3, 'birch'), (4, ''));
