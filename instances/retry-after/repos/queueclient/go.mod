module example.com/queueclient

go 1.19

require example.com/lineproto v0.0.0

replace example.com/lineproto => ../lineproto
