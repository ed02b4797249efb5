package traces

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/ingest/reading"
)

// This file follows OpenTelemetry's semantic conventions, both the present ones and
// those that they replaced, and its rules for Jaeger's and Zipkin's tags.

// A span is one operation in a trace, whatever export it was read from.
type span struct {
	trace      traceID
	id, parent uint64 // a root span has the parent 0
	name       string
	kind       kind
	status     status
	start, end int64 // in nanoseconds since 1970
	// follows says that its parent does not wait for it.
	follows bool
	attributes
}

type traceID [16]byte

// A resource is the process that some spans come from.
type resource struct{ attributes }

type kind uint8

const (
	unspecified kind = iota
	internal
	client
	server
	producer
	consumer
)

var kinds = map[string]kind{
	"1": internal, "SPAN_KIND_INTERNAL": internal, "internal": internal,
	"2": server, "SPAN_KIND_SERVER": server, "SERVER": server, "server": server,
	"3": client, "SPAN_KIND_CLIENT": client, "CLIENT": client, "client": client,
	"4": producer, "SPAN_KIND_PRODUCER": producer, "PRODUCER": producer, "producer": producer,
	"5": consumer, "SPAN_KIND_CONSUMER": consumer, "CONSUMER": consumer, "consumer": consumer,
}

type status uint8

const (
	statusUnset status = iota
	statusOK
	statusError
)

var statuses = map[string]status{
	"": statusUnset, "0": statusUnset, "STATUS_CODE_UNSET": statusUnset, "UNSET": statusUnset,
	"1": statusOK, "STATUS_CODE_OK": statusOK, "OK": statusOK,
	"2": statusError, "STATUS_CODE_ERROR": statusError, "ERROR": statusError,
}

// A meaning is what one or more attributes say.
type meaning uint8

const (
	serviceName meaning = iota
	peerService
	peerSystem
	serverAddress
	serverPort
	fullURL
	rpcService
	peerAddress
	peerPort
	route
	queryText
	kindTag
	statusTag
	errorTag
	errorType
	httpStatus
	grpcStatus
	meanings
)

var meaningOf = map[string]meaning{
	"service.name":      serviceName,
	"service.peer.name": peerService, "peer.service": peerService,
	"db.system.name": peerSystem, "db.system": peerSystem, "db.type": peerSystem, "messaging.system": peerSystem,
	"server.address": serverAddress, "net.peer.name": serverAddress, "peer.hostname": serverAddress,
	"server.port": serverPort, "net.peer.port": serverPort, "peer.port": serverPort,
	"url.full": fullURL, "http.url": fullURL,
	"rpc.service":          rpcService,
	"network.peer.address": peerAddress, "net.sock.peer.addr": peerAddress, "net.peer.ip": peerAddress,
	"network.peer.port": peerPort, "net.sock.peer.port": peerPort,
	"http.route": route, "url.template": route,
	"db.query.text": queryText, "db.statement": queryText,
	"span.kind":                 kindTag,
	"otel.status_code":          statusTag,
	"error":                     errorTag,
	"error.type":                errorType,
	"http.response.status_code": httpStatus, "http.status_code": httpStatus,
	"rpc.response.status_code": grpcStatus, "rpc.grpc.status_code": grpcStatus,
}

// attributes holds those of a span or a resource that are of use.
type attributes struct {
	values [meanings]string
	// states holds those that are meant for mtcause.
	states []attribute
}

type attribute struct{ key, value string }

// wantedKey returns an attribute's key, if it is of use.
func wantedKey(key []byte) (string, bool) {
	// On a span, "input" is more often a payload than the name of one.
	_, known := meaningOf[string(key)]
	if known || string(key) != reading.Input && reading.IsStateKey(string(key)) {
		return string(key), true
	}
	return "", false
}

func (a *attributes) set(key, value string) {
	if m, known := meaningOf[key]; known {
		if m == httpStatus || m == grpcStatus || m == serverPort || m == peerPort {
			value = strings.TrimSuffix(value, ".0")
		}
		a.fillIn(m, value)
	} else if key != "" {
		a.states = append(a.states, attribute{key, value})
	}
}

func (a *attributes) fillIn(m meaning, value string) { a.values[m] = cmp.Or(a.values[m], value) }

func (r *resource) service() string { return cmp.Or(r.values[serviceName], "unknown_service") }

func (s *span) role() kind { return cmp.Or(s.kind, kinds[s.values[kindTag]]) }

// grpcServerErrors are the codes, by number and name, that are a server's failure.
var grpcServerErrors = []string{
	"2", "UNKNOWN", "4", "DEADLINE_EXCEEDED", "12", "UNIMPLEMENTED", "13", "INTERNAL", "14", "UNAVAILABLE", "15", "DATA_LOSS",
}

// grpcBadRequests are the codes that gRPC maps to an HTTP status of 400, 401, 403, 404 or 409.
var grpcBadRequests = []string{
	"3", "INVALID_ARGUMENT", "5", "NOT_FOUND", "6", "ALREADY_EXISTS", "7", "PERMISSION_DENIED", "9", "FAILED_PRECONDITION",
	"10", "ABORTED", "11", "OUT_OF_RANGE", "16", "UNAUTHENTICATED",
}

// failed goes by the status. Where that is unset, it goes by what makes a span of any
// kind an error: so a 503 counts, and a 404 does not.
func (s *span) failed() bool {
	if set := cmp.Or(s.status, statuses[s.values[statusTag]]); set != statusUnset {
		return set == statusError
	}
	http := s.values[httpStatus]
	return s.values[errorTag] == "true" || s.values[errorType] != "" ||
		len(http) == 3 && http[0] == '5' || slices.Contains(grpcServerErrors, s.values[grpcStatus])
}

// A refusal is what the code of a failed call says of its cause.
type refusal uint8

const (
	unexplained refusal = iota
	// cancelled is by the caller, as when a parallel call has failed.
	cancelled
	// badRequest is an answer that the caller asked for something wrong.
	badRequest
	// overloaded is an answer that the callee cannot keep up. Its own span shows no error.
	overloaded
)

func (s *span) refusal() refusal {
	http := s.values[httpStatus]
	grpc := s.values[grpcStatus]
	switch {
	case grpc == "1" || grpc == "CANCELLED" || strings.Contains(s.values[errorType], "Cancel"):
		return cancelled
	case http == "408" || http == "429" || grpc == "8" || grpc == "RESOURCE_EXHAUSTED":
		return overloaded
	case len(http) == 3 && http[0] == '4' || slices.Contains(grpcBadRequests, grpc):
		return badRequest
	}
	return unexplained
}

// A peer is what a span's attributes say of the other end of its call.
type peer struct {
	// name is that of a service, a database system or a broker. The address is host:port.
	name, address, rpcService string
	// mount is the part of the URL by which a gateway would choose a service.
	mount string
}

func (s *span) peer() peer {
	p := peer{name: cmp.Or(s.values[peerService], s.values[peerSystem]), rpcService: s.values[rpcService], mount: mountOf(s.values[fullURL])}
	host := s.values[serverAddress]
	port := s.values[serverPort]
	if host == "" && s.values[fullURL] != "" {
		if u, err := url.Parse(s.values[fullURL]); err == nil {
			host = u.Hostname()
			port = u.Port()
		}
	}
	if host == "" {
		host = s.values[peerAddress]
		port = cmp.Or(s.values[peerPort], port)
	}
	if host != "" {
		p.address = net.JoinHostPort(host, port)
	}
	return p
}

// mountOf returns the first segment of a URL's path that could name a service: "orders" in
// http://gateway/api/v2/orders/17. Versions and ids have a digit, and services seldom do.
func mountOf(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest, "?")
	_, path, _ := strings.Cut(rest, "/")
	for segment := range strings.SplitSeq(path, "/") {
		if segment != "" && segment != "api" && !strings.ContainsAny(segment, "0123456789") {
			return segment
		}
	}
	return ""
}

// host names the machine, with the port where many services may share the rest.
func (p peer) host() string {
	host, port, _ := net.SplitHostPort(p.address)
	if _, err := netip.ParseAddr(host); port != "" && (err == nil || host == "localhost") {
		return p.address
	}
	return host
}

var (
	bareMethod = regexp.MustCompile(`^(HTTP )?(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$`)
	// idSegment matches a part of a path that is a number, a hash or a UUID.
	idSegment = regexp.MustCompile(`^([0-9]+|[0-9a-fA-F-]{16,})$`)
)

// operationName gives spans that do the same work the same name, and others another: it
// adds the route to a bare "GET", and takes the ids out of "GET /users/17".
func operationName(name, route string) string {
	if route != "" && bareMethod.MatchString(name) {
		return name + " " + route
	}
	path, _, _ := strings.Cut(name, "?")
	segments := strings.Split(path, "/")
	if len(segments) == 1 {
		return name
	}
	for i, segment := range segments {
		if i > 0 && idSegment.MatchString(segment) {
			segments[i] = "{id}"
		}
	}
	return strings.Join(segments, "/")
}

// table returns the first table of a span's SQL, or "". Many drivers call every query "SELECT",
// and without its table a slow one that grew popular would pass for a slower database.
func (s *span) table() string {
	last := ""
	for word := range strings.FieldsSeq(s.values[queryText]) {
		if last == "" && !isOneOf(word, "SELECT", "INSERT", "UPDATE", "DELETE", "WITH") {
			break
		}
		if isOneOf(last, "FROM", "INTO", "UPDATE") && word[0] != '(' {
			table, _, _ := strings.Cut(word, "(")
			return unquoted.Replace(table)
		}
		last = word
	}
	return ""
}

var unquoted = strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "", ",", "", ";", "", ")", "")

func isOneOf(word string, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return strings.EqualFold(word, keyword) })
}
