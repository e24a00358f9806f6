// Command crdbparse reads SQL scripts from standard input, each ended by a zero byte, and prints
// a line for each: "ok", or why CockroachDB's grammar refuses it.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/cockroachdb/cockroachdb-parser/pkg/sql/parser"
)

func main() {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	for script := range strings.SplitSeq(strings.TrimSuffix(string(input), "\x00"), "\x00") {
		if _, err := parser.Parse(script); err != nil {
			fmt.Printf("%q\n", err.Error())
		} else {
			fmt.Println("ok")
		}
	}
}
