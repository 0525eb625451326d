// Calls speaks the protocol of docs/adapters.md. It is compiled with a generated file that fills table.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"
)

const (
	patience       = 2 * time.Second
	mostReplyBytes = 1_000_000
)

type fields = map[string]any

// row is a function or a constant, a pointer to a variable, or a nil pointer to a type.
type row struct{ value, variable, ofType any }

// table has each exported name, as "import/path:Name".
var table = map[string]row{}

// noAnswer ends a case, by a panic, that no Go program could have made or whose result cannot be written.
type noAnswer string

func refuse(format string, values ...any) {
	panic(noAnswer(fmt.Sprintf(format, values...)))
}

func main() {
	requests, replies := json.NewDecoder(os.Stdin), os.Stdout
	requests.UseNumber()
	var settings struct {
		Module  string
		Strict  bool
		Mapping *mapping
	}
	must(requests.Decode(&settings))
	port = settings.Mapping
	os.Stdin = scratchFile()
	os.Stdout, os.Stderr = scratchFile(), scratchFile()
	stdout, stderr := os.Stdout, os.Stderr
	// Each reply starts a line, whatever the library has printed.
	fmt.Fprint(replies, "\n{\"loaded\":true}\n")
	for requests.More() {
		var request struct {
			ID    int
			Calls []call
		}
		must(requests.Decode(&request))
		done, details := make(chan fields, 1), fields{}
		go func() { done <- answer(settings.Module, request.Calls, details) }()
		var reply fields
		select {
		case reply = <-done:
		case <-time.After(patience):
			fmt.Fprintf(replies, "\n{\"id\":%d,\"timed_out\":true}\n", request.ID)
			return
		}
		if printed := drain(stdout); printed != "" {
			details["stdout"] = printed
		}
		if drain(stderr) != "" {
			details["stderr"] = true
		}
		if settings.Strict && reply["no_answer"] == nil {
			reply["details"] = details
		}
		reply["id"] = request.ID
		line, err := json.Marshal(reply)
		if err != nil || len(line) > mostReplyBytes {
			line = []byte(fmt.Sprintf(`{"id":%d,"no_answer":"The result is too large."}`, request.ID))
		}
		fmt.Fprintf(replies, "\n%s\n", line)
	}
}

func scratchFile() *os.File {
	file, err := os.CreateTemp(".", "stream")
	must(err)
	must(os.Remove(file.Name()))
	return file
}

// drain gives what was written to a file, and empties it. The library may have closed it, and then there is nothing.
func drain(file *os.File) string {
	text, _ := io.ReadAll(io.NewSectionReader(file, 0, mostReplyBytes))
	_ = file.Truncate(0)
	_, _ = file.Seek(0, io.SeekStart)
	return string(text)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
