// Describe prepares a copy of a module for comparison. It runs in that copy's top folder.
//
//	describe rename OLD NEW         makes the module import its own packages by a new path
//	describe list SURFACE TABLE     writes the public surface, and the adapter's table of names
package main

import (
	"encoding/json"
	"fmt"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// listed is one package, as `go list -e -deps -export -json` prints it to standard input.
type listed struct {
	ImportPath, Name, Export string
	GoFiles, CgoFiles        []string
	DepOnly                  bool
	Error                    *struct{ Err string }
}

func main() {
	work := map[string]func(string, string) error{"rename": rename, "list": list}[os.Args[1]]
	if err := work(os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func rename(from, to string) error {
	return filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(path, ".go") {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		files := token.NewFileSet()
		// The compiler reports syntax errors, in the files that matter.
		file, _ := parser.ParseFile(files, path, text, parser.ImportsOnly)
		for at := len(file.Imports) - 1; at >= 0; at-- {
			quoted := file.Imports[at].Path
			if old, _ := strconv.Unquote(quoted.Value); strings.HasPrefix(old+"/", from+"/") {
				start := files.Position(quoted.Pos()).Offset
				text = []byte(string(text[:start+1]) + to + string(text[start+1+len(from):]))
			}
		}
		return os.WriteFile(path, text, 0o644)
	})
}

func list(surfaceFile, tableFile string) error {
	packages, err := publicPackages(json.NewDecoder(os.Stdin))
	if err != nil {
		return err
	}
	entries := []entry{}
	for _, pkg := range packages {
		entries = append(entries, surfaceOf(pkg)...)
	}
	text, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	if err := os.WriteFile(surfaceFile, text, 0o644); err != nil {
		return err
	}
	return os.WriteFile(tableFile, []byte(tableOf(packages)), 0o644)
}

// publicPackages loads those that another module can import, from what the compiler made of them.
func publicPackages(listing *json.Decoder) (packages []*types.Package, err error) {
	compiled := map[string]string{}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(compiled[path])
	})
	faults := ""
	for listing.More() {
		var it listed
		if err := listing.Decode(&it); err != nil {
			return nil, err
		}
		compiled[it.ImportPath] = it.Export
		if it.Error != nil {
			faults += it.Error.Err + "\n"
		}
		if it.DepOnly || it.Name == "main" || isInternal(it.ImportPath) || len(it.GoFiles)+len(it.CgoFiles) == 0 {
			continue
		}
		if it.Export == "" {
			return nil, fmt.Errorf("%s%s does not compile", faults, it.ImportPath)
		}
		pkg, err := loader.Import(it.ImportPath)
		if err != nil {
			return nil, err
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}

func isInternal(path string) bool {
	return strings.Contains("/"+path+"/", "/internal/")
}
