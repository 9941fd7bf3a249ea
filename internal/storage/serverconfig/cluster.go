package serverconfig

import (
	"net/netip"
	"slices"
	"strings"
)

func ownAddresses(main *element) (hosts, ports []string) {
	for _, e := range main.Children {
		switch e.name() {
		case "interserver_http_host", "display_name", "listen_host":
			hosts = append(hosts, e.value())
		case "tcp_port", "tcp_port_secure":
			ports = append(ports, e.value())
		}
	}
	return hosts, ports
}

// IsSelf reports whether the record shows a replica to be this server. It looks up no name.
func (c *Config) IsSelf(replica Replica) bool {
	ports := c.ports
	if len(ports) == 0 {
		ports = []string{"9000", "9440"} // the usual ones
	}
	if replica.Port != "" && !slices.Contains(ports, replica.Port) {
		return false
	}
	host := strings.ToLower(replica.Host)
	address, err := netip.ParseAddr(host)
	if host == "localhost" || host == "127.0.0.1" || err == nil && address.Is6() && address.IsLoopback() {
		return true
	}
	names := append([]string{c.Macros["replica"], c.Macros["host"], c.Macros["hostname"]}, c.hosts...)
	return slices.ContainsFunc(names, func(own string) bool {
		own = strings.ToLower(own)
		return own != "" && (own == host || err != nil && strings.HasPrefix(host, own+"."))
	})
}

// Expand replaces each {macro} that the server defines.
func (c *Config) Expand(text string) string {
	var pairs []string
	for name, value := range c.Macros {
		pairs = append(pairs, "{"+name+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
