package ingest

var (
	LoadWithin  = load
	ErrProtobuf = errProtobuf
)
