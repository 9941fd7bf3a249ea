// Package kernel is the folder of the short loops that need assembly or unsafe, and of wide integers
// and SipHash. Assembly has a portable twin, which the tag purego selects.
//
// It may use base, and knows nothing of ClickHouse's types.
package kernel
