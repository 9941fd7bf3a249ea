-- Text indexes, with each kind of posting.

CREATE TABLE source ENGINE = Memory AS SELECT
    toUInt32(number) AS id,
    ['ash', 'ashen', 'birch', 'cedar', 'élm', 'fir_1', 'fir%', ''][1 + intDiv(number, 10) % 8] AS tree,
    concat(tree, ' req', toString(number), if(number % 50 = 7, ': Deadlock, retry', ': ok'), if(number % 3 = 0, ' ещё', '')) AS message,
    arrayMap(i -> concat('t', toString(intDiv(number, 4) + i)), range(number % 3)) AS tags
FROM numbers(320);

CREATE TABLE words (
    id UInt32, message String, packed String, grams String, tags Array(String), shouted String,
    INDEX plain message TYPE text(tokenizer = splitByNonAlpha, dictionary_block_size = 32),
    INDEX packed packed TYPE text(tokenizer = splitByNonAlpha, posting_list_codec = 'bitpacking', dictionary_block_frontcoding_compression = 0),
    INDEX grams grams TYPE text(tokenizer = ngrams(3)),
    INDEX tags tags TYPE text(tokenizer = array),
    INDEX shouted shouted TYPE text(tokenizer = splitByNonAlpha, preprocessor = lower(shouted))
) ENGINE = MergeTree ORDER BY tuple() SETTINGS index_granularity = 8;
INSERT INTO words SELECT id, message, concat(tree, if(id < 50 OR id % 3 > 0 AND id > 100, ' often', '')), tree, tags, upper(tree) FROM source;

DROP TABLE source;
