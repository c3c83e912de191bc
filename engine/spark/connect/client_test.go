package connect

import (
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"decant/engine"
)

// received is one call as the server saw it.
type received struct{ method, request string }

// serve starts a gRPC server that gives every call the same answers, and returns a client of it.
func serve(t *testing.T, answers ...message) (*Client, <-chan received) {
	const prefixBytes = 5
	calls := make(chan received, 8)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		frame, err := io.ReadAll(r.Body)
		if err != nil || len(frame) < prefixBytes || int(binary.BigEndian.Uint32(frame[1:])) != len(frame)-prefixBytes {
			t.Errorf("the request's frame is %q, with the error %v", frame, err)
			return
		}
		calls <- received{path.Base(r.URL.Path), string(frame[prefixBytes:])}
		for _, answer := range answers {
			_, _ = w.Write(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(answer))), answer...)) // the client may have hung up
		}
		w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
	}))
	server.Config.Protocols = &http.Protocols{}
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	client := New(Address{hostPort: server.Listener.Addr().String(), user: "ada"})
	client.session = "s1"
	t.Cleanup(client.transport.CloseIdleConnections)
	return client, calls
}

func arrowAnswer(stream []byte) message {
	return message{}.with(2, message{}.with(2, stream))
}

// The expected bytes are what Google's protobuf library writes for the same requests, from the descriptors of Spark 4.1.
func TestRequestBytes(t *testing.T) {
	client, calls := serve(t, arrowAnswer(sampleStream(t)))
	ctx, rows, errEnough := t.Context(), SQL("SELECT 1"), errors.New("enough")
	jdbc := Store{Format: "jdbc", Options: map[string]string{"url": "u", "dbtable": "t"}}
	err := errors.Join(
		client.Configure(ctx, map[string]string{"b": "2", "a": "1"}),
		client.View(ctx, "v", jdbc),
		client.Write(ctx, rows, Store{Format: "text", Path: "/out", Options: map[string]string{"lineSep": "\n"}}, ErrorIfExists),
		client.Write(ctx, rows, jdbc, Append),
	)
	if err != nil {
		t.Fatal(err)
	}
	if err := client.Query(ctx, rows, func(*engine.Batch) error { return errEnough }); !errors.Is(err, errEnough) {
		t.Fatalf("the query ended with %v", err)
	}
	client.Close()

	const session = "\n\x02s1\x12\x05\n\x03ada"
	for _, want := range []received{
		{"Config", session + "\x1a\x12\n\x10\n\x06\n\x01a\x12\x011\n\x06\n\x01b\x12\x012"},
		{"ExecutePlan", session + "\x1a-\x12+\x1a)\n\"\x12 \x12\x1e\n\x04jdbc\x1a\f\n\adbtable\x12\x01t\x1a\b\n\x03url\x12\x01u\x12\x01v \x01"},
		{"ExecutePlan", session + "\x1a.\x12,\x12*\n\fR\n\n\bSELECT 1\x12\x04text(\x03J\f\n\alineSep\x12\x01\n\x1a\x04/out"},
		{"ExecutePlan", session + "\x1a2\x120\x12.\n\fR\n\n\bSELECT 1\x12\x04jdbc(\x01J\f\n\adbtable\x12\x01tJ\b\n\x03url\x12\x01u"},
		{"ExecutePlan", session + "\x1a\x0e\n\fR\n\n\bSELECT 1"},
		{"Interrupt", session + " \x01"},
		{"ReleaseSession", session},
	} {
		select {
		case got := <-calls:
			if got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		default:
			t.Fatalf("the call of %s is missing", want.method)
		}
	}
}

func TestQueryPassesOverOtherAnswers(t *testing.T) {
	client, _ := serve(t, message{}.text(1, "s1"), arrowAnswer(sampleStream(t)))
	var batches []*engine.Batch
	err := client.Query(t.Context(), SQL("SELECT 1"), func(b *engine.Batch) error {
		batches = append(batches, b)
		return nil
	})
	if got := rowsOf(batches); err != nil || !slices.Equal(got, sampleRows()) {
		t.Errorf("got %q and the error %v", got, err)
	}
}

func TestQueryNamesArrowThatItDoesNotRead(t *testing.T) {
	client, _ := serve(t, arrowAnswer(streamOf(t, schemaOf(arrow.BinaryTypes.LargeString), nil)))
	err := client.Query(t.Context(), SQL("SELECT 1"), nil)
	if err == nil || !strings.Contains(err.Error(), "sent Arrow data that decant does not read: column 1 has the type LargeUtf8") {
		t.Errorf("the query ended with %v", err)
	}
}
