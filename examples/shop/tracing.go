package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"

	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
)

// A service is an HTTP server on loopback and its client, both with the stock instrumentation.
// Nothing in its spans is meant for mtcause.
type service struct {
	url      string
	mux      *http.ServeMux
	server   *httptest.Server
	client   *http.Client
	provider *sdktrace.TracerProvider
}

func newService(name string, spans *spanFile) *service {
	s := &service{mux: http.NewServeMux()}
	s.provider = sdktrace.NewTracerProvider(
		sdktrace.WithResource(resource.NewSchemaless(attribute.String("service.name", name))),
		sdktrace.WithBatcher(otlptrace.NewUnstarted(spans), sdktrace.WithBlocking()),
	)
	options := []otelhttp.Option{otelhttp.WithTracerProvider(s.provider), otelhttp.WithPropagators(propagation.TraceContext{})}
	s.client = &http.Client{Transport: otelhttp.NewTransport(&http.Transport{MaxIdleConnsPerHost: 50}, options...)}
	s.server = httptest.NewServer(otelhttp.NewHandler(s.mux, name, options...))
	s.url = s.server.URL
	return s
}

func (s *service) handle(pattern string, serve func(*http.Request) error) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if err := serve(r); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	})
}

// stop writes the spans that are still waiting.
func (s *service) stop(ctx context.Context) error {
	s.server.Close()
	return s.provider.Shutdown(ctx)
}

// A spanFile stands in for a collector. It writes each batch as a line of JSON.
type spanFile struct {
	writing sync.Mutex
	w       io.Writer
}

func (f *spanFile) Start(context.Context) error { return nil }
func (f *spanFile) Stop(context.Context) error  { return nil }

func (f *spanFile) UploadTraces(_ context.Context, batch []*tracepb.ResourceSpans) error {
	line, err := protojson.Marshal(&tracepb.TracesData{ResourceSpans: batch})
	if err != nil {
		return err
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	_, err = f.w.Write(append(line, '\n'))
	return err
}
