// Async gets with rueidis. ../async_gets.cpp describes the arguments, the input and the output.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"
)

type session struct{ key, value string }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func readSessions() (sessions []session) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		key, value, _ := strings.Cut(lines.Text(), " ")
		sessions = append(sessions, session{key, value})
	}
	return sessions
}

func getsPerSecond(client rueidis.Client, sessions []session, lanes int, length time.Duration) float64 {
	var answers atomic.Int64
	var over atomic.Bool
	var busy sync.WaitGroup
	start := time.Now()
	time.AfterFunc(length, func() { over.Store(true) })
	for lane := range lanes {
		busy.Add(1)
		go func() {
			defer busy.Done()
			done := 0
			for ; !over.Load(); done++ {
				wanted := sessions[(lane+done*lanes)%len(sessions)]
				reply := client.Do(context.Background(), client.B().Get().Key(wanted.key).Build())
				if must(reply.ToString()) != wanted.value {
					log.Fatal("a get returned a wrong value")
				}
			}
			answers.Add(int64(done))
		}()
	}
	busy.Wait()
	return float64(answers.Load()) / time.Since(start).Seconds()
}

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: HOST PORT SECONDS IN_FLIGHT")
	}
	// The fastest settings found. The delay, which lets requests share a write, matters most.
	runtime.GOMAXPROCS(max(1, runtime.NumCPU()-1)) // Leaves the server a core.
	debug.SetGCPercent(400)
	client := must(rueidis.NewClient(rueidis.ClientOption{
		InitAddress:       []string{net.JoinHostPort(os.Args[1], os.Args[2])},
		ForceSingleClient: true,
		DisableCache:      true,
		AlwaysPipelining:  true,
		PipelineMultiplex: -1, // One connection.
		MaxFlushDelay:     20 * time.Microsecond,
	}))
	defer client.Close()
	length := must(time.ParseDuration(os.Args[3] + "s"))
	fmt.Println(getsPerSecond(client, readSessions(), must(strconv.Atoi(os.Args[4])), length))
}
