// Without `validatorUrl: null`, Swagger UI sends the document's address to its makers' host.
SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  validatorUrl: null,
});
