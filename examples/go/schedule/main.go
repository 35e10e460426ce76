// Schedules a call to the URL in the first argument.
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	"examples/belfry"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: schedule URL")
	}
	var task struct{ ID, RunAt string }
	err := belfry.Post("/v1/queues/orders/tasks", belfry.Object{
		"runAt":   time.Now().Add(3 * time.Second),
		"target":  belfry.Object{"url": os.Args[1]},
		"payload": belfry.Object{"orderId": 42},
	}, &task)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(task.ID, "runs at", task.RunAt)
}
