// Package serialization turns the decompressed bytes of ClickHouse's columns into vectors.
//
// It is a stage of mergetree's implementation, and may change in any release.
//
// A column is stored as one or more named streams. Each file of this package gives the layout
// of one family of types, in this notation:
//
//	u8 .. u64  a little-endian number
//	varint     an unsigned LEB128 number
//	str        a varint length, then that many bytes
//	X          the name of the stream so far, at first the column's escaped name
//
// Some types have a prefix that says how their data is laid out. A Wide part has it once, at the
// start of a stream. A Compact part repeats it in each granule, where the prefixes of the whole
// type, depth first, precede all data. Streams are listed in the order that such a granule has.
//
// Indexes, and values whose type is not declared, use another form: see [DecodeValue].
package serialization
