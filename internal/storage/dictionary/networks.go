package dictionary

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// networks cuts the IPv6 addresses into stretches, in each of which one network is the longest.
// IPv4 addresses are mapped into them.
type networks struct {
	starts []wide.Uint128
	rows   []uint32
}

type network struct {
	prefix netip.Prefix
	row    uint32
}

const mappedBits = 96 // before an IPv4 address

func parseNetwork(text string) (prefix netip.Prefix, isIPv4 bool, err error) {
	host, length, hasLength := strings.Cut(text, "/")
	address, err := netip.ParseAddr(host)
	bits := uint64(address.BitLen())
	if err == nil && hasLength {
		bits, err = strconv.ParseUint(length, 10, 8)
	}
	if err != nil {
		return prefix, false, fmt.Errorf("the key %.60q is not a network", text)
	}
	if address.Is4() {
		bits += mappedBits
	}
	return netip.PrefixFrom(netip.AddrFrom16(address.As16()), int(min(bits, 128))).Masked(), address.Is4(), nil
}

// span returns the first and the last address of a network.
func (n network) span() (first, last wide.Uint128) {
	address, bits := n.prefix.Addr().As16(), n.prefix.Bits()
	first = wide.Uint128{binary.BigEndian.Uint64(address[8:]), binary.BigEndian.Uint64(address[:8])}
	const ones = ^uint64(0)
	return first, wide.Uint128{first[0] | ones>>max(bits-64, 0), first[1] | ones>>bits}
}

// indexNetworks also respells the keys, which are all IPv6 if one is.
func (d *Data) indexNetworks() error {
	list, onlyIPv4 := make([]network, d.Missing), true
	for row := range list {
		prefix, isIPv4, err := parseNetwork(string(vector.StringAt(d.columns[d.Key[0]], row)))
		if err != nil {
			return err
		}
		list[row], onlyIPv4 = network{prefix, uint32(row)}, onlyIPv4 && isIPv4
	}
	keys := vector.OfStrings()
	for _, n := range list {
		if onlyIPv4 {
			n.prefix = netip.PrefixFrom(n.prefix.Addr().Unmap(), n.prefix.Bits()-mappedBits)
		}
		keys.AddString(n.prefix.String())
	}
	keys.AddString("")
	d.columns[d.Key[0]] = vector.Clone(types.String, keys)

	slices.SortFunc(list, func(x, y network) int {
		return cmp.Or(x.prefix.Addr().Compare(y.prefix.Addr()), x.prefix.Bits()-y.prefix.Bits(), cmp.Compare(x.row, y.row))
	})
	list = slices.CompactFunc(list, func(x, y network) bool { return x.prefix == y.prefix })
	for _, n := range list {
		d.listed = append(d.listed, n.row)
	}
	d.index = newNetworks(list)
	return nil
}

// newNetworks takes a list in which each network comes before those inside it.
func newNetworks(list []network) *networks {
	index := &networks{}
	open := []network{{netip.PrefixFrom(netip.IPv6Unspecified(), 0), hashtable.NotFound}}
	index.begin(wide.Uint128{}, hashtable.NotFound)
	leave := func() {
		_, last := open[len(open)-1].span()
		open = open[:len(open)-1]
		low, carry := bits.Add64(last[0], 1, 0)
		if high, overflow := bits.Add64(last[1], 0, carry); overflow == 0 {
			index.begin(wide.Uint128{low, high}, open[len(open)-1].row)
		}
	}
	for _, n := range list {
		for !open[len(open)-1].prefix.Contains(n.prefix.Addr()) {
			leave()
		}
		first, _ := n.span()
		index.begin(first, n.row)
		open = append(open, n)
	}
	for len(open) > 1 {
		leave()
	}
	return index
}

// begin starts a stretch, in the place of one that would be empty.
func (n *networks) begin(start wide.Uint128, row uint32) {
	if last := len(n.starts) - 1; last >= 0 && n.starts[last] == start {
		n.rows[last] = row
		return
	}
	n.starts, n.rows = append(n.starts, start), append(n.rows, row)
}

func (n *networks) bytes() int { return 16*cap(n.starts) + 4*cap(n.rows) }

func (n *networks) find(a *vector.Arena, keys []vector.Vector, out []uint32) {
	for i, address := range vector.Values[wide.Uint128](a, keys[0]) {
		at, exact := slices.BinarySearchFunc(n.starts, address, wide.Uint128.Cmp)
		if !exact {
			at--
		}
		out[i] = n.rows[at]
	}
}
