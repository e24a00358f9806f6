// Command gocheck judges one claim about a Lethe log with Go's transparency-log libraries.
//
//	gocheck checkpoint  VKEY NOTE
//	gocheck inclusion   VKEY NOTE INDEX ENTRY HASH...
//	gocheck consistency VKEY NOTE OLD_NOTE HASH...
//	gocheck tiles       VKEY NOTE FOLDER
//	gocheck signer      VKEY NOTE PRIVATE_KEY
//
// Notes are files and hashes are base64. It prints "ok", or "refused" and the cause.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	keys "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func main() {
	claim, vkey, file, rest := os.Args[1], os.Args[2], os.Args[3], os.Args[4:]
	signed, tree := open(vkey, file)
	switch claim {
	case "checkpoint":
	case "inclusion":
		index := must(strconv.ParseInt(rest[0], 10, 64))
		leaf := tlog.RecordHash([]byte(rest[1]))
		check(tlog.CheckRecord(hashes(rest[2:]), tree.N, tree.Hash, index, leaf))
	case "consistency":
		_, old := open(vkey, rest[0])
		check(tlog.CheckTree(hashes(rest[1:]), tree.N, tree.Hash, old.N, old.Hash))
	case "tiles":
		leaves := make([]int64, tree.N)
		for i := range leaves {
			leaves[i] = tlog.StoredHashIndex(0, int64(i))
		}
		must(tlog.TileHashReader(tree, folder(rest[0])).ReadHashes(leaves))
	case "signer":
		// Ed25519 is deterministic, so the same key must give the same note.
		again := must(note.Sign(&note.Note{Text: signed.Text}, must(note.NewSigner(rest[0]))))
		if !strings.HasPrefix(string(must(os.ReadFile(file))), string(again)) {
			check(errors.New("the notes differ"))
		}
	default:
		panic("unknown claim " + claim)
	}
	fmt.Println("ok")
}

func open(vkey, file string) (*note.Note, tlog.Tree) {
	// sumdb/note knows Ed25519 only; the witness network's library adds ECDSA.
	verifier, err := note.NewVerifier(vkey)
	if err != nil {
		verifier = must(keys.NewECDSAVerifier(vkey))
	}
	signed := must(note.Open(must(os.ReadFile(file)), note.VerifierList(verifier)))
	lines := strings.Split(signed.Text, "\n")
	size := must(strconv.ParseInt(lines[1], 10, 64))
	return signed, tlog.Tree{N: size, Hash: must(tlog.ParseHash(lines[2]))}
}

func hashes(encoded []string) (decoded []tlog.Hash) {
	for _, hash := range encoded {
		decoded = append(decoded, must(tlog.ParseHash(hash)))
	}
	return decoded
}

// folder reads tlog-tiles, whose paths are those of sumdb/tlog without the height.
type folder string

func (folder) Height() int                     { return 8 }
func (folder) SaveTiles([]tlog.Tile, [][]byte) {}

func (f folder) ReadTiles(tiles []tlog.Tile) (data [][]byte, err error) {
	for _, tile := range tiles {
		path := strings.Replace(tile.Path(), "tile/8/", "tile/", 1)
		data = append(data, must(os.ReadFile(filepath.Join(string(f), path))))
	}
	return data, nil
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		fmt.Println("refused:", err)
		os.Exit(1)
	}
}
