package connect

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"decant/engine/diag"
)

// TokenVariable names the environment variable that holds a token, as it does for Spark's own clients.
const TokenVariable = "SPARK_CONNECT_AUTHENTICATE_TOKEN"

const (
	defaultPort     = "15002"
	leastSplitBytes = 1000
	mostSplitBytes  = 1 << 40
)

// DefaultSplitBytes is the SplitBytes of an address that sets none.
const DefaultSplitBytes = 32 << 20

// Address says how to reach a cluster.
type Address struct {
	// SplitBytes is how much of a file one task reads.
	SplitBytes int64

	hostPort    string
	tls         bool
	token, user string
}

// Parse reads a URL such as sc://host:15002/;use_ssl=true;token=abc. Its errors never quote it.
func Parse(text string) (Address, error) {
	place, options, _ := strings.Cut(text, ";")
	parsed, err := url.Parse(place)
	if err != nil || parsed.Hostname() == "" || strings.TrimSuffix(place, "/") != "sc://"+parsed.Host {
		return Address{}, diag.Usagef("a cluster is written as sc://host:port, with any options after it as in sc://host:port/;use_ssl=true")
	}
	given := map[string]string{}
	for option := range strings.FieldsFuncSeq(options, func(r rune) bool { return r == ';' }) {
		name, value, _ := strings.Cut(option, "=")
		given[name], err = url.PathUnescape(value)
		if err != nil || !slices.Contains([]string{"token", "use_ssl", "user_id", "split"}, name) {
			return Address{}, diag.Usagef("a cluster's options are token, use_ssl, user_id and split, each written as ;name=value with %% as %%25")
		}
	}
	a := Address{
		SplitBytes: DefaultSplitBytes, hostPort: net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), defaultPort)),
		token: cmp.Or(given["token"], os.Getenv(TokenVariable)), user: cmp.Or(given["user_id"], os.Getenv("USER"), "decant"),
	}
	ip, _ := netip.ParseAddr(parsed.Hostname()) // a name gives the zero address
	exposesToken := a.token != "" && !ip.IsLoopback() && parsed.Hostname() != "localhost"
	a.tls, err = strconv.ParseBool(cmp.Or(given["use_ssl"], strconv.FormatBool(exposesToken)))
	if err != nil {
		return Address{}, diag.Usagef("use_ssl is true or false")
	}
	if exposesToken && !a.tls {
		return Address{}, diag.Usagef("a token goes to another machine only over TLS").Hintf("leave out use_ssl=false")
	}
	if split, ok := given["split"]; ok {
		size, err := humanize.ParseBytes(split)
		if err != nil || size < leastSplitBytes {
			return Address{}, diag.Usagef("split is a size of at least 1KB, such as 128MB")
		}
		a.SplitBytes = int64(min(size, mostSplitBytes))
	}
	return a, nil
}

// String returns the URL without its options.
func (a Address) String() string { return "sc://" + a.hostPort }
