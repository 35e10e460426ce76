// Works through the pull queue "exports", one task at a time.
package main

import (
	"encoding/json"
	"log"
	"time"

	"examples/belfry"
)

type task struct {
	Token   string
	Payload json.RawMessage
}

// An error here is not the task's failure. Belfry gives the task out again when its lease lapses.
func run(task task) error {
	var reply struct{ CancelRequested bool }
	report := func(verb, field string, value any) error {
		return belfry.Post("/v1/attempts/"+verb, belfry.Object{"token": task.Token, field: value}, &reply)
	}
	var export struct{ Pages int }
	if err := json.Unmarshal(task.Payload, &export); err != nil {
		return report("fail", "error", err.Error())
	}
	for page := range export.Pages {
		time.Sleep(200 * time.Millisecond) // Your work goes here, in steps that are shorter than the lease.
		if err := report("heartbeat", "progress", belfry.Object{"page": page + 1}); err != nil {
			return err
		}
		if reply.CancelRequested {
			return report("fail", "error", "cancelled")
		}
	}
	return report("succeed", "result", belfry.Object{"pages": export.Pages})
}

func main() {
	for {
		var taken struct{ Items []task }
		err := belfry.Post("/v1/queues/exports/take", belfry.Object{"wait": "20s", "lease": "30s"}, &taken)
		if len(taken.Items) > 0 {
			err = run(taken.Items[0])
		}
		if err != nil {
			log.Print(err)
			time.Sleep(time.Second)
		}
	}
}
