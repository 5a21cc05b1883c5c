package flannel

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/google/nftables"
	"github.com/google/nftables/expr"
)

// repairInterval is how soon the rules return after a firewall reload has flushed them.
const repairInterval = 10 * time.Second

func (n network) ensureMasquerade(replace bool) error {
	for _, f := range n.families {
		if err := f.ensureTable(replace); err != nil {
			return err
		}
	}
	return nil
}

func (n network) repairMasquerade(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(repairInterval):
			if err := n.ensureMasquerade(false); err != nil {
				return err
			}
		}
	}
}

// ensureTable writes the family's table unless its rules are in place. With
// replace it writes it anyway, since rules that are there may be for other ranges.
func (f family) ensureTable(replace bool) error {
	// The inet family would serve both, but has NAT only from Linux 5.2.
	table := &nftables.Table{Name: "boatyard", Family: nftables.TableFamilyIPv6}
	if f.cluster.Addr().Is4() {
		table.Family = nftables.TableFamilyIPv4
	}
	chain := &nftables.Chain{
		Table: table, Name: "postrouting", Type: nftables.ChainTypeNAT, Hooknum: nftables.ChainHookPostrouting,
		// After kube-proxy, which must see the packets that it marked to take the mark off.
		Priority: nftables.ChainPriorityRef(*nftables.ChainPriorityNATSource + 10),
	}
	conn, rules := new(nftables.Conn), f.masqueradeRules()
	if !replace {
		if present, err := conn.GetRules(table, chain); err == nil && len(present) == len(rules) {
			return nil
		}
	}
	// One transaction. The first call lets the second succeed where there is no table.
	conn.AddTable(table)
	conn.DelTable(table)
	conn.AddTable(table)
	conn.AddChain(chain)
	for _, rule := range rules {
		conn.AddRule(&nftables.Rule{Table: table, Chain: chain, Exprs: rule})
	}
	if err := conn.Flush(); err != nil {
		return fmt.Errorf("write the nftables rules that masquerade %s: %w", f.cluster, err)
	}
	return nil
}

func (f family) masqueradeRules() [][]expr.Any {
	// The offsets of the two addresses in the IP header.
	source, destination, multicast := uint32(8), uint32(24), netip.MustParsePrefix("ff00::/8")
	if f.cluster.Addr().Is4() {
		source, destination, multicast = 12, 16, netip.MustParsePrefix("224.0.0.0/4")
	}
	const in, notIn = expr.CmpOpEq, expr.CmpOpNeq
	masquerade := []expr.Any{&expr.Masq{FullyRandom: true}}
	return [][]expr.Any{
		// From a pod to the world, which has no route back to it.
		slices.Concat(match(source, in, f.cluster), match(destination, notIn, f.cluster), match(destination, notIn, multicast), masquerade),
		// From outside to another node's pod, so that the answer returns the way it came.
		slices.Concat(match(source, notIn, f.cluster), match(destination, in, f.cluster), match(destination, notIn, f.node), masquerade),
	}
}

// match compares the address at an offset of the IP header with a range.
func match(offset uint32, op expr.CmpOp, prefix netip.Prefix) []expr.Any {
	address := prefix.Addr().AsSlice()
	size := uint32(len(address))
	return []expr.Any{
		&expr.Payload{DestRegister: 1, Base: expr.PayloadBaseNetworkHeader, Offset: offset, Len: size},
		&expr.Bitwise{SourceRegister: 1, DestRegister: 1, Len: size, Mask: net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen()), Xor: make([]byte, size)},
		&expr.Cmp{Register: 1, Op: op, Data: address},
	}
}
