module example.com/shipper

go 1.19

require example.com/queueclient v0.0.0

require example.com/lineproto v0.0.0 // indirect

replace (
	example.com/lineproto => ../lineproto
	example.com/queueclient => ../queueclient
)
