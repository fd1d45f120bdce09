from microweb import App, Response

from .stock import Stock

app = App()
stock = Stock()


@app.route("GET", "/stock/<sku>")
def read(request):
    sku = request.params["sku"]
    return Response(200, {"count": stock.count(sku)})


@app.route("PUT", "/stock/<sku>")
def write(request):
    sku = request.params["sku"]
    try:
        stock.put(sku, request.body["count"])
    except ValueError as error:
        return Response(400, {"error": str(error)})
    return read(request)
