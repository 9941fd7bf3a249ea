ALTER TABLE orders ADD COLUMN status LowCardinality(String) DEFAULT 'open';
