# Times one workload in an R package: Rscript peers.R LIMIT TASK ARGUMENT...
# Prints the seconds from the parsed input to the result, and the value that is compared with ours.
# Exits with 3 if the package is missing, and prints "over" if the work passes LIMIT seconds.

arguments <- commandArgs(trailingOnly = TRUE)
limit <- as.numeric(arguments[1])

need <- function(package) {
  if (!suppressMessages(require(package, character.only = TRUE, quietly = TRUE))) quit(status = 3)
}

# The best of up to five runs, as long as they are quick.
fastest <- function(work) {
  times <- c()
  while (length(times) < 5 && sum(times) < 3) {
    setTimeLimit(elapsed = limit, transient = TRUE)
    began <- Sys.time()
    result <- tryCatch(work(), error = function(fault) {
      if (as.numeric(Sys.time() - began, units = "secs") < limit) stop(fault)
      cat("over\n")
      quit()
    })
    times <- c(times, as.numeric(Sys.time() - began, units = "secs"))
    setTimeLimit()
  }
  list(seconds = min(times), result = result)
}

read_rows <- function(path) read.csv(path, stringsAsFactors = TRUE)

read_edges <- function(path) {
  lines <- grep("^[0-9]+\\. ", readLines(path), value = TRUE)
  read.table(text = lines, col.names = c("number", "from", "type", "to"))
}

read_covariance <- function(path) {
  covariance <- as.matrix(read.csv(path))
  rownames(covariance) <- colnames(covariance)
  covariance
}

# Writes the selected graph, which sepset then scores, since gRim's scales differ between families.
stepwise_search <- function(data, type, graph_path) {
  need("gRim")
  rows <- read_rows(data)
  discrete <- sapply(rows, is.factor)
  mixed <- any(discrete) && !all(discrete)
  saturated <- if (mixed) mmod else if (any(discrete)) function(f, data) dmod(f, data = table(data)) else cmod
  # gRim's mixed deviances lack the factor 2.
  penalty <- log(nrow(rows)) / if (mixed) 2 else 1
  run <- fastest(function() stepwise(saturated(~ .^., data = rows), k = penalty, type = type, details = 0))
  cliques <- Filter(function(clique) length(clique) > 1, terms(run$result))
  edges <- unique(unlist(lapply(cliques, function(clique) combn(sort(clique), 2, paste, collapse = " --- "))))
  nodes <- paste(names(rows), collapse = ";")
  writeLines(c("Graph Nodes:", nodes, "", "Graph Edges:", sprintf("%d. %s", seq_along(edges), edges)), graph_path)
  c(run$seconds, 0)
}

ancestral_fit <- function(data, graph, n) {
  need("ggm")
  covariance <- read_covariance(data)
  edges <- read_edges(graph)
  adjacency <- 0 * covariance
  bidirected <- edges$type == "<->"
  adjacency[cbind(edges$from, edges$to)] <- ifelse(bidirected, 100, 1)
  adjacency[cbind(edges$to, edges$from)] <- ifelse(bidirected, 100, 0)
  run <- fastest(function() fitAncestralGraph(adjacency, covariance, as.numeric(n)))
  c(run$seconds, run$result$dev)
}

mixed_fit <- function(data, graph) {
  need("gRim")
  rows <- read_rows(data)
  edges <- read_edges(graph)
  generators <- reformulate(paste(edges$from, edges$to, sep = ":"))
  run <- fastest(function() mmod(generators, data = rows))
  c(run$seconds, -2 * run$result$fitinfo$logL)
}

covariance_selection <- function(data, graph, n, method) {
  need("gRim")
  covariance <- read_covariance(data)
  edges <- read_edges(graph)
  pairs <- rbind(match(edges$from, colnames(covariance)), match(edges$to, colnames(covariance)))
  n <- as.numeric(n)
  run <- fastest(function() fit_ggm_grips(covariance, pairs, nobs = n, method = method))
  product <- run$result$K %*% covariance
  c(run$seconds, n * (sum(diag(product)) - determinant(product)$modulus - ncol(product)))
}

minimum_determinant <- function(data, method) {
  need("robustbase")
  rows <- as.matrix(read_rows(data))
  set.seed(1)
  run <- fastest(function() covMcd(rows, nsamp = if (method == "fast") 500 else "deterministic"))
  c(run$seconds, determinant(cov(rows[run$result$best, ]))$modulus)
}

cat(sprintf("%.17g", do.call(arguments[2], as.list(arguments[-(1:2)]))), "\n")
