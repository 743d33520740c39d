# Writes the reference CSV and JSON files. From the top of the checkout:
#   Rscript tests/data/reference/make_reference.R [LIST.R]
# Notation: m rows, n variables, q kept components. The keys are described in
# tests/data/reference/README.md. tests/data/reference/oecd-tai.csv is a typed-in input.
# Wherever two routes to a number exist, both are run and must agree.

for (p in c("psych", "FactoMineR", "pls", "GPArotation", "jsonlite", "nFactors",
            "cluster", "car", "vegan")) suppressMessages(loadNamespace(p))
suppressMessages({ library(GPArotation); library(pls) })
stopifnot(dir.exists("tests/data/reference"))

WIDE_COMPONENTS <- 5      # fewest vectors stored for a table with m <= n
RANDOM_STARTS <- 30

# ---- small pieces -----------------------------------------------------------

vec <- function(x) I(unname(c(x)))
mat <- function(x, rows = rownames(x), columns = colnames(x))
  list(rows = I(rows), columns = I(columns), values = unname(unclass(as.matrix(x))))
pcs <- function(k, stem = "PC") paste0(stem, seq_len(k))
first <- function(x, k) x[, seq_len(k), drop = FALSE]
by_column <- function(x, f) sweep(x, 2, f, "*")
unit <- function(x) x / sum(x)
leading <- function(ok) sum(cumprod(ok))
upper_p <- function(x, df) pchisq(x, df, lower.tail = FALSE)
chi2 <- function(x, df) list(chi2 = x, df = df, p = upper_p(x, df))
keyed <- function(qs, f) setNames(lapply(qs, f), paste0("q", qs))
package_data <- function(name, package) {
  e <- new.env(); data(list = name, package = package, envir = e); e[[name]]
}
agree <- function(a, b, tol = 1e-9) {
  gap <- max(abs(c(a) - c(b))) / max(1, abs(c(b)))
  if (length(a) != length(b) || !is.finite(gap) || gap > tol)
    stop("two routes disagree by ", gap, ": ", deparse(substitute(a))[1])
}
# +1 or -1 per column: positive sum, or first non-zero entry positive on a tie.
signs <- function(v) apply(v, 2, function(x)
  if (abs(sum(x)) > 1e-10) sign(sum(x)) else sign(x[abs(x) > 1e-10][1]))
save_json <- function(x, path) {
  lines <- strsplit(jsonlite::toJSON(x, digits = NA, auto_unbox = TRUE, pretty = TRUE,
                                     na = "null", null = "null"), "\n")[[1]]
  numbers <- grepl("^ *(\"[^\"]*\": )?\\[[-0-9n]", lines)     # keep the files small
  lines[numbers] <- gsub(", ", ",", lines[numbers], fixed = TRUE)
  writeLines(gsub("\\G  ", " ", lines, perl = TRUE), path)
}
versions <- function() {
  p <- c("psych", "FactoMineR", "pls", "GPArotation", "nFactors", "cluster", "car", "vegan")
  c(list(R = format(getRversion())), sapply(p, function(x) format(packageVersion(x)), simplify = FALSE))
}

# ---- decompositions ---------------------------------------------------------

finish_fit <- function(values, vectors, total, names, z = NULL) {
  vectors <- by_column(vectors, signs(vectors))
  dimnames(vectors) <- list(names, pcs(ncol(vectors)))
  k <- sum(values > 0)
  list(values = values, total = total, vectors = vectors, z = z,
       loadings = by_column(first(vectors, k), sqrt(values[seq_len(k)])),
       scores = if (!is.null(z)) z %*% vectors)
}
fit_matrix <- function(s, z = NULL) {
  e <- eigen(s, symmetric = TRUE)
  finish_fit(e$values, e$vectors, sum(diag(s)), colnames(s), z)
}
fit_table <- function(x, standardise) {
  p <- prcomp(x, scale. = standardise)
  k <- min(nrow(x) - 1, ncol(x))
  s <- if (standardise) cor(x) else cov(x)
  f <- finish_fit(p$sdev[1:k]^2, first(p$rotation, k), sum(diag(s)), colnames(x),
                  scale(x, scale = standardise))
  agree(f$values, eigen(s, symmetric = TRUE)$values[1:k])
  agree(abs(f$scores), abs(first(p$x, k)))
  f
}
kaiser_count <- function(f) sum(f$values >= f$total / nrow(f$vectors))
stored <- function(f)
  if (length(f$values) < nrow(f$vectors)) max(WIDE_COMPONENTS, kaiser_count(f)) else ncol(f$loadings)
q_choices <- function(f, base) sort(unique(c(base[base <= ncol(f$loadings)], kaiser_count(f))))

pca_block <- function(f) {
  k <- stored(f); share <- f$values / f$total
  out <- list(eigenvalues = vec(f$values), total_variance = f$total, shares = vec(share),
    cumulative_shares = vec(cumsum(share)),
    eigenvectors = mat(first(f$vectors, k)), loadings = mat(first(f$loadings, k)),
    smallest_sign_margin = min(abs(colSums(first(f$vectors, k)))),
    communalities = keyed(q_choices(f, 1:3), function(q) vec(rowSums(first(f$loadings, q)^2))))
  if (!is.null(f$scores)) out$scores <- mat(first(f$scores, k))
  out
}

factominer_block <- function(x, f, row_weights = NULL) {
  k <- min(5, ncol(x)); m <- nrow(x)
  p <- FactoMineR::PCA(as.data.frame(x), ncp = k, row.w = row_weights, graph = FALSE)
  s <- signs(p$var$coord)
  coord <- by_column(p$ind$coord, s)
  agree(p$eig[1:k, 1], f$values[1:k])
  agree(by_column(p$var$coord, s), first(f$loadings, k))
  agree(coord, first(f$scores, k) * if (is.null(row_weights)) sqrt(m / (m - 1)) else 1)
  named <- function(v, rows) mat(v, rows, pcs(k))
  list(row_coordinates_divisor_m = named(coord, rownames(x)),
       row_cos2 = named(p$ind$cos2, rownames(x)),
       row_contributions_percent = named(p$ind$contrib, rownames(x)),
       variable_cos2 = named(p$var$cos2, colnames(x)),
       variable_contributions_percent = named(p$var$contrib, colnames(x)))
}

# ---- adequacy, tests and intervals ------------------------------------------

adequacy_block <- function(r, m, s, x) {
  n <- ncol(r); log_det <- c(determinant(r)$modulus); df <- n * (n - 1) / 2
  kmo <- psych::KMO(r); b <- psych::cortest.bartlett(r, n = m)
  wilks <- -(m - (2 * n + 11) / 6) * log_det
  agree(wilks, b$chisq)
  vif <- diag(solve(r))
  if (!is.null(x)) agree(vif, car::vif(lm(sin(seq_len(m)) ~ ., data.frame(x))), 1e-7)
  out <- list(determinant = det(r), log_determinant = log_det,
    kmo = kmo$MSA, kmo_per_variable = vec(kmo$MSAi), vif = vec(vif),
    bartlett_sphericity = list(chi2 = b$chisq, df = b$df, p = b$p.value),
    wilks_2n_plus_11 = chi2(wilks, df),
    wilks_2n_plus_5 = chi2(-(m - (2 * n + 5) / 6) * log_det, df))
  if (!is.null(s)) {
    log_w <- log_det + sum(log(diag(s))) - n * log(mean(diag(s)))
    t <- mauchly.test(structure(list(SSD = s * (m - 1), df = m - 1, call = quote(s)), class = "SSD"))
    agree(log(t$statistic), log_w, 1e-7)
    out$mauchly_sphericity <- c(list(w = exp(log_w), log_w = log_w),
      chi2(-(m - 1 - (2 * n^2 + n + 2) / (6 * n)) * log_w, n * (n + 1) / 2 - 1),
      list(p_second_order = unname(t$p.value)))
  }
  out
}

inference_block <- function(values, m, is_covariance) {
  n <- length(values)
  spread <- function(l) length(l) * log(mean(l)) - sum(log(l))
  k <- 0:(n - 2); r <- n - k; df <- (r + 2) * (r - 1) / 2
  g <- sapply(k, function(i) spread(values[(i + 1):n]))
  anderson <- (m - 1) * g
  bartlett <- (m - 1 - k - (2 * r^2 + r + 2) / (6 * r)) * g
  package <- function(size) nFactors::nBartlett(values, N = size)$detail[k + 1, ]
  agree(anderson, package(m - 1)$anderson.chi)
  pair <- (m - 1) * sapply(1:(n - 1), function(i) spread(values[i + 0:1]))
  h <- qnorm(0.975) * sqrt(2 / (m - 1))
  list(large_sample_theory_applies = is_covariance,
    last_eigenvalues_equal = list(kept = vec(k), df = vec(df),
      anderson_chi2 = vec(anderson), anderson_p = vec(upper_p(anderson, df)),
      bartlett_chi2 = vec(bartlett), bartlett_p = vec(upper_p(bartlett, df)),
      nfactors_bartlett_chi2 = vec(package(m)$bartlett.chi)),
    adjacent_pair_equal = list(first_of_pair = vec(1:(n - 1)), df = 2,
      chi2 = vec(pair), p = vec(upper_p(pair, 2))),
    intervals_95 = list(anderson_lower = vec(values / (1 + h)),
      anderson_upper = vec(if (h < 1) values / (1 - h) else values * NA),
      log_lower = vec(values * exp(-h)), log_upper = vec(values * exp(h))))
}

# ---- how many components ----------------------------------------------------

cumulative_counts <- function(f) sapply(c("0.75", "0.85", "0.9"), simplify = FALSE,
  function(level) which(cumsum(f$values) / f$total >= as.numeric(level))[1])

parallel_block <- function(values, m, n) {
  k <- length(values); reps <- if (m > n) 20000 else 5000
  set.seed(1965)
  sim <- replicate(reps, {
    z <- matrix(rnorm(m * n), m); z <- z - rep(colMeans(z), each = m)
    z <- z / rep(sqrt(colSums(z^2)), each = m)
    g <- if (m > n) crossprod(z) else tcrossprod(z)
    eigen(g, symmetric = TRUE, only.values = TRUE)$values[1:k]
  })
  qs <- apply(sim, 1, quantile, c(0.93, 0.95, 0.97))
  se <- function(b) sqrt(0.95 * 0.05 / b) * (qs[3, ] - qs[1, ]) / 0.04
  tol <- 5 * sqrt(se(1000)^2 + se(reps)^2)
  list(replications = reps, mean = vec(rowMeans(sim)), p95 = vec(qs[2, ]),
       p95_tolerance_at_1000_replications = vec(tol), count = leading(values > qs[2, ]),
       count_range_within_tolerance = vec(c(leading(values > qs[2, ] + tol),
                                            leading(values > qs[2, ] - tol))),
       count_against_mean = leading(values > rowMeans(sim)))
}

retention_block <- function(f, r, m) {
  n <- ncol(r); k <- length(f$values); share <- f$values / n
  stick <- function(pieces) {
    b <- rev(cumsum(1 / (pieces:1))) / pieces
    agree(b, vegan::bstick(pieces))
    list(pieces = pieces, expected_shares = vec(b[1:k]), count = leading(share > b[1:k]))
  }
  out <- list(kaiser = kaiser_count(f), cumulative = cumulative_counts(f),
              broken_stick = stick(n), parallel = parallel_block(f$values, m, n))
  if (k < n) out$broken_stick_rank_pieces <- stick(k)
  if (k == n) {
    avg <- sapply(0:(n - 2), function(q) {
      partial <- cov2cor(r - tcrossprod(first(f$loadings, q)))
      mean(partial[upper.tri(partial)]^2)
    })
    top <- min(n - 2, 8)
    invisible(capture.output(v <- suppressWarnings(suppressMessages(
      psych::vss(r, n = top, n.obs = m, fm = "pc", rotate = "none", plot = FALSE)))))
    agree(avg[1 + 1:top], v$map, 1e-8)
    out$velicer_map <- list(removed = vec(0:(n - 2)), average_squared_partial = vec(avg),
      count = which.min(avg) - 1, count_at_least_one = which.min(avg[-1]))
  }
  sc <- suppressWarnings(nFactors::nScree(x = f$values))
  out$scree <- list(second_differences = vec(sc$Analysis$Acc.factor),
    acceleration_factor_count = sc$Components$naf, optimal_coordinates_count = sc$Components$noc)
  out
}

# ---- rotations --------------------------------------------------------------

arrange <- function(l, phi = NULL) {
  l <- unclass(l); o <- order(colSums(l^2), decreasing = TRUE)
  s <- signs(l[, o, drop = FALSE]); l <- by_column(l[, o, drop = FALSE], s)
  colnames(l) <- pcs(ncol(l), "RC")
  if (!is.null(phi)) { phi <- phi[o, o] * outer(s, s); dimnames(phi) <- list(colnames(l), colnames(l)) }
  list(l = l, phi = phi)
}
starting_points <- function(q) {
  set.seed(1958)
  c(list(diag(q)), replicate(RANDOM_STARTS, qr.Q(qr(matrix(rnorm(q^2), q))), simplify = FALSE))
}
# Runs from the unrotated loadings and from random starts; keeps the best optimum.
best_rotation <- function(l, method, normalise) {
  size <- max(1, nrow(l) / 4)      # the criterion and its rounding noise grow with n
  run <- function(start, eps) {
    g <- suppressWarnings(if (method == "oblimin")
      GPFoblq(l, start, normalize = normalise, eps = eps * size, maxit = 2000, method = method) else
      GPForth(l, start, normalize = normalise, eps = eps * size, maxit = 2000, method = method))
    g$value <- g$Table[nrow(g$Table), 2]; g
  }
  tries <- lapply(starting_points(ncol(l)), run, eps = 1e-5)
  value <- sapply(tries, `[[`, "value"); best <- value < min(value) + 1e-6 * size
  g <- run(tries[[which(best)[1]]]$Th, 2e-8)
  stopifnot(g$Table[nrow(g$Table), 3] < log10(2e-7 * size))
  c(arrange(g$loadings, g$Phi), list(plain_start = best[1], share_best = mean(best)))
}
# stats::varimax stops on its criterion, which flattens long before the loadings
# settle, so it is restarted from its own result until they stop moving.
tight_varimax <- function(l, normalise = TRUE) {
  q <- ncol(l)
  if (q == 1) return(list(l = l))
  turn <- function(x) unclass(varimax(x, normalize = normalise, eps = 1e-15)$loadings)
  row_size <- if (normalise) sqrt(rowSums(l^2)) else 1
  criterion <- function(x) sum(apply((x / row_size)^2, 2, var))
  tries <- lapply(starting_points(q), function(start) turn(l %*% start))
  value <- sapply(tries, criterion); best <- value > max(value) - 1e-8
  v <- tries[[which(best)[1]]]
  for (i in 1:20000) { old <- v; v <- turn(v); if (max(abs(v - old)) < 1e-13) break }
  agree(v, old, 1e-12); agree(tcrossprod(v), tcrossprod(l))
  # GPArotation must see a zero gradient at the same point.
  stopifnot(GPForth(v, normalize = normalise, method = "varimax")$Table[1, 3] < -9)
  list(l = arrange(v)$l, plain_start = best[1], share_best = mean(best))
}
rotation_entry <- function(b, l) {
  phi <- if (is.null(b$phi)) diag(ncol(l)) else b$phi
  agree(b$l %*% phi %*% t(b$l), tcrossprod(l), 1e-8)
  out <- list(loadings = mat(b$l), explained_variance = vec(diag(phi %*% crossprod(b$l))))
  if (!is.null(b$phi)) out$factor_correlations <- mat(b$phi)
  if (!is.null(b$plain_start)) {
    out$unrotated_start_finds_it <- b$plain_start
    out$share_of_starts_finding_it <- b$share_best
  }
  out
}
rotation_block <- function(f, q, wide) {
  l <- first(f$loadings, q); v <- tight_varimax(l)
  found <- list(varimax = v)
  if (!wide) {
    p <- promax(v$l, m = 4); pk <- psych::kaiser(v$l, rotate = "Promax", pro.m = 4)
    found <- c(found, list(varimax_raw = tight_varimax(l, FALSE),
      quartimax = best_rotation(l, "quartimax", TRUE),
      quartimax_raw = best_rotation(l, "quartimax", FALSE),
      oblimin = best_rotation(l, "oblimin", TRUE),
      oblimin_raw = best_rotation(l, "oblimin", FALSE),
      promax = arrange(p$loadings, solve(crossprod(p$rotmat))),
      promax_normalised_target = arrange(pk$loadings, pk$Phi)))
  }
  lapply(found, rotation_entry, l = l)
}

# ---- criterion weights ------------------------------------------------------

oecd_weights <- function(rotated, choose_by = c("loading", "scaled_square"), per_group = FALSE) {
  explained <- colSums(rotated^2); scaled <- by_column(rotated^2, 1 / explained)
  home <- max.col(if (match.arg(choose_by) == "loading") abs(rotated) else scaled, "first")
  inner <- scaled[cbind(seq_along(home), home)]
  if (per_group) inner <- inner / ave(inner, home, FUN = sum)
  list(w = unit(inner * unit(explained)[home]), home = home)
}
weights_block <- function(f, with_q4 = TRUE) {
  share <- f$values / f$total; qs <- q_choices(f, if (with_q4) 1:4 else 1:3)
  mix <- function(x) keyed(qs, function(q) vec(unit(first(x, q) %*% share[1:q])))
  oecd <- keyed(qs, function(q) {
    v <- tight_varimax(first(f$loadings, q))$l; o <- oecd_weights(v)
    agree(o$w, unit(apply(v^2, 1, max))); o
  })
  out <- list(kaiser_q = kaiser_count(f), communality = mix(f$vectors^2),
    pc1_absolute = vec(unit(abs(f$loadings[, 1]))), pc1_squared = vec(unit(f$loadings[, 1]^2)),
    share_absolute_loadings = mix(abs(f$loadings)),
    share_absolute_eigenvectors = mix(abs(f$vectors)),
    oecd = lapply(oecd, function(o) vec(o$w)),
    oecd_factor_of_variable = lapply(oecd, function(o) vec(o$home)))
  for (q in qs) agree(out$communality[[paste0("q", q)]], unit(rowSums(first(f$loadings, q)^2)))
  out
}

# ---- rows: outliers, clusters, regression -----------------------------------

outlier_block <- function(f, q) {
  s <- first(f$scores, q); m <- nrow(s)
  t2 <- rowSums(by_column(s^2, 1 / f$values[1:q]))
  agree(t2, mahalanobis(s, rep(0, q), cov(s)))
  list(hotelling_t2 = vec(t2),
       squared_residual = vec(rowSums((f$z - s %*% t(first(f$vectors, q)))^2)),
       t2_limit_95_fitted_rows = (m - 1)^2 / m * qbeta(0.95, q / 2, (m - q - 1) / 2),
       t2_limit_95_new_rows = q * (m^2 - 1) / (m * (m - q)) * qf(0.95, q, m - q))
}
ward_block <- function(f, q) {
  s <- first(f$scores, q); h <- hclust(dist(s), "ward.D2")
  agree(h$height, sort(cluster::agnes(s, method = "ward")$height))
  list(heights = vec(h$height),
       labels = setNames(lapply(2:5, function(k) vec(cutree(h, k))), paste0("k", 2:5)))
}
pcr_block <- function(table, response, predictors) {
  x <- as.matrix(table[predictors]); y <- table[[response]]
  wide <- nrow(x) <= ncol(x); k <- if (wide) 10 else ncol(x)
  fit <- pls::pcr(y ~ x, ncomp = k, scale = TRUE, validation = "LOO")
  raw <- sapply(1:k, function(a) drop(coef(fit, ncomp = a, intercept = TRUE)))
  slopes <- t(raw[-1, ] / fit$scale); intercepts <- raw[1, ]
  agree(sweep(x %*% t(slopes), 2, intercepts, "+"), fitted(fit)[, 1, ])
  loo <- drop(pls::RMSEP(fit, estimate = "CV")$val)
  out <- list(response = response, predictors = I(predictors), components = vec(1:k),
    intercepts = vec(intercepts), coefficients = mat(slopes, paste0("q", 1:k), predictors),
    r_squared = vec(drop(pls::R2(fit, estimate = "train", intercept = FALSE)$val)),
    loo_rmsep = vec(loo[-1]), loo_rmsep_intercept_only = unname(loo[1]))
  if (!wide) {
    ols <- lm(y ~ x); b <- unname(coef(ols))
    agree(c(intercepts[k], slopes[k, ]) / b, rep(1, k + 1), 1e-8)
    out$ols <- list(intercept = b[1], coefficients = vec(b[-1]), r_squared = summary(ols)$r.squared)
  }
  out
}

# ---- missing cells and row weights ------------------------------------------

missing_block <- function(x) {
  r <- cor(x, use = "pairwise.complete.obs"); f <- fit_matrix(r)
  filled <- apply(x, 2, function(v) replace(v, is.na(v), mean(v, na.rm = TRUE)))
  g <- fit_table(filled, TRUE)
  agree(suppressWarnings(FactoMineR::PCA(as.data.frame(x), graph = FALSE))$eig[, 1], g$values)
  list(rows_in_file = nrow(x), missing_per_variable = vec(colSums(is.na(x))),
    pairwise = list(pair_counts = mat(crossprod(!is.na(x))), correlation_matrix = mat(r),
      positive_definite = min(f$values) > 0, correlation_pca = pca_block(f), weights = weights_block(f)),
    mean_imputed = list(eigenvalues = vec(g$values), loadings = mat(g$loadings), weights = weights_block(g)))
}
row_weight_block <- function(x, w, column) {
  ml <- cov.wt(x, unit(w), cor = TRUE, method = "ML"); sds <- sqrt(diag(ml$cov))
  f <- fit_matrix(ml$cor, scale(x, ml$center, sds))
  # SVD keeps the small eigenvalues accurate when column scales differ widely.
  d <- svd(sqrt(unit(w)) * scale(x, ml$center, FALSE))
  g <- finish_fit(d$d^2, d$v, sum(sds^2), colnames(x))
  agree(g$values, fit_matrix(ml$cov)$values)
  unbiased <- g$values / (1 - sum(unit(w)^2))
  agree(unbiased, fit_matrix(cov.wt(x, unit(w), method = "unbiased")$cov)$values)
  list(column = column, effective_rows = 1 / sum(unit(w)^2), means = vec(ml$center),
    standard_deviations_divisor_sum_w = vec(sds), correlation_matrix = mat(ml$cor),
    correlation_pca = pca_block(f), covariance_pca_divisor_sum_w = pca_block(g),
    covariance_eigenvalues_reliability_weights = vec(unbiased),
    covariance_eigenvalues_frequency_weights = vec(g$values * sum(w) / (sum(w) - 1)),
    factominer = factominer_block(x, f, w), weights = weights_block(f))
}

# ---- one data set -----------------------------------------------------------

# spec: name, origin, data (NULL keeps the CSV on disk), and optionally kind,
# n_rows, drop, response, row_weights, extra (a function of the result and the fit).
build <- function(spec, folder) {
  message(spec$name)
  csv <- file.path(folder, paste0(spec$name, ".csv"))
  if (!is.null(spec[["data"]])) {
    d <- data.frame(label = rownames(spec$data), spec$data, check.names = FALSE)
    stopifnot(!any(grepl('[,"]', c(d$label, names(d)))), !anyDuplicated(d$label))
    write.csv(d, csv, row.names = FALSE, quote = FALSE, na = "")
  }
  table <- read.csv(csv, row.names = 1, check.names = FALSE, quote = "")
  kind <- if (is.null(spec$kind)) "table" else spec$kind
  variables <- setdiff(names(table), c(spec$drop, spec$row_weights)); n <- length(variables)
  x <- s <- g <- NULL
  if (kind == "table") {
    everything <- as.matrix(table[variables], rownames.force = TRUE)
    x <- everything[complete.cases(everything), ]; m <- nrow(x)
    r <- cor(x); s <- cov(x); f <- fit_table(x, TRUE); g <- fit_table(x, FALSE)
  } else {
    m <- spec$n_rows; r <- cov2cor(as.matrix(table)); f <- fit_matrix(r)
    if (kind == "covariance_matrix") { s <- as.matrix(table); g <- fit_matrix(s) }
  }
  wide <- m <= n; kq <- kaiser_count(f)
  out <- list(name = spec$name, file = basename(csv), kind = kind, origin = spec$origin,
              versions = versions(), n_rows = m, n_variables = n, variables = I(variables))
  if (!is.null(x)) out <- c(out, list(rows = I(rownames(x)), means = vec(colMeans(x)),
                                      standard_deviations = vec(apply(x, 2, sd))))
  if (!wide) {
    out$correlation_matrix <- mat(r)
    agree(psych::principal(r, 2, rotate = "none")$loadings[], first(f$loadings, 2))
  }
  out$correlation_pca <- pca_block(f)
  if (!is.null(g)) out$covariance_pca <- pca_block(g)
  if (!is.null(x)) out$factominer <- factominer_block(x, f)
  if (!wide) {
    out$adequacy <- adequacy_block(r, m, s, x)
    out$inference <- list(correlation = inference_block(f$values, m, FALSE))
    if (!is.null(g)) out$inference$covariance <- inference_block(g$values, m, TRUE)
  }
  out$retention <- retention_block(f, r, m)
  if (!is.null(g)) out$retention$covariance <-
    list(at_least_mean_eigenvalue = kaiser_count(g), cumulative = cumulative_counts(g))
  rotate_q <- if (wide) max(2, kq) else setdiff(q_choices(f, c(2, 3, spec$also_rotate)), 1)
  out$rotations <- keyed(rotate_q, function(q) rotation_block(f, q, wide))
  out$weights <- weights_block(f, with_q4 = !wide)
  if (!is.null(x)) {
    out$outliers <- keyed(q_choices(f, 2), function(q) outlier_block(f, q))
    out$ward <- keyed(setdiff(q_choices(f, 2), 1), function(q) ward_block(f, q))
    if (anyNA(everything)) out$missing <- missing_block(everything)
  }
  if (!is.null(spec$response))
    out$pcr <- pcr_block(table, spec$response, setdiff(variables, spec$response))
  if (!is.null(spec$row_weights))
    out$row_weighted <- row_weight_block(x, table[[spec$row_weights]], spec$row_weights)
  if (!is.null(spec$extra)) out <- c(out, spec$extra(out, f))
  save_json(out, file.path(folder, paste0(spec$name, ".json")))
}

# ---- published numbers ------------------------------------------------------

nist_longley <- function(out, f) {
  b <- c(-3482258.63459582, 15.0618722713733, -0.0358191792925910, -2.02022980381683,
         -1.03322686717359, -0.0511041056535807, 1829.15146461355)
  to_nist <- c(1, 1000, 10, 10, 1000, 1); here <- b * c(1, to_nist) / 1000
  agree(c(out$pcr$ols$intercept, out$pcr$ols$coefficients) / here, rep(1, 7), 1e-10)
  agree(out$pcr$ols$r_squared, 0.995479004577296, 1e-13)
  list(nist_certified = list(intercept = b[1], coefficients = vec(b[-1]),
    r_squared = 0.995479004577296, residual_standard_deviation = 304.854073561965,
    multiply_predictors_by = vec(to_nist), multiply_response_by = 1000,
    intercept_in_csv_units = here[1], coefficients_in_csv_units = vec(here[-1])))
}

handbook_tai <- function(out, f) {
  printed <- matrix(c(0.07, 0.97, 0.06, 0.06,   0.13, 0.07, -0.07, 0.93,
                      0.79, -0.21, 0.21, 0.42, -0.64, 0.56, -0.04, 0.36,
                      0.37, 0.17, 0.38, 0.68,   0.82, -0.04, 0.25, 0.35,
                      0.88, 0.23, -0.09, 0.09,  0.08, 0.04, 0.96, 0.04),
                    8, byrow = TRUE, dimnames = list(out$variables, pcs(4, "Factor")))
  weights <- c(0.17, 0.15, 0.11, 0.07, 0.08, 0.12, 0.14, 0.16)
  percent <- c(41.9, 21.8, 12.3, 11.1, 6.0, 3.7, 2.2, 0.9)
  v <- tight_varimax(first(f$loadings, 4))$l; order <- c(1, 3, 4, 2)
  agree(round(oecd_weights(printed)$w, 2), weights, 1e-12)
  gap <- function(a, b) max(abs(a - b))
  reading <- function(...) { w <- oecd_weights(v, ...)$w; list(weights = vec(w), largest_gap = gap(w, weights)) }
  list(handbook = list(components = 4,
    printed = list(eigenvalues = vec(c(3.3, 1.7, 1.0, 0.9, 0.5, 0.3, 0.2, 0.1)),
      variance_percent = vec(percent), rotated_loadings = mat(printed),
      explained_variance = vec(c(2.64, 1.39, 1.19, 1.76)),
      factor_shares = vec(c(0.38, 0.20, 0.17, 0.25)), weights = vec(weights)),
    rotated_column_of_each_printed_factor = vec(order),
    weights_from_printed_loadings = vec(oecd_weights(printed)$w),
    largest_gap_variance_percent = gap(100 * f$values / 8, percent),
    largest_gap_rotated_loadings = gap(v[, order], printed),
    largest_gap_weights = reading()$largest_gap,
    readings_that_miss_the_printed_weights = list(
      factor_chosen_by_scaled_square = reading(choose_by = "scaled_square"),
      rescaled_within_each_factor = reading(per_group = TRUE))))
}

textbook_examples <- function() {
  system <- matrix(c(8, -6, 2, -6, 7, -4, 2, -4, 3), 3)
  a <- system + 3 * diag(3); dimnames(a) <- list(pcs(3, "x"), pcs(3, "x"))
  f <- fit_matrix(a); exact <- cbind(c(2, -2, 1), c(2, 1, -2), c(1, 2, 2))
  agree(f$values, c(18, 6, 3)); agree(f$vectors, exact / 3)
  as_printed <- system; as_printed[2, 1] <- 6
  two <- function(s1, s2, r) {
    s <- matrix(c(s1^2, r * s1 * s2, r * s1 * s2, s2^2), 2, dimnames = list(pcs(2, "x"), pcs(2, "x")))
    roots <- (s1^2 + s2^2 + c(1, -1) * sqrt((s1^2 - s2^2)^2 + 4 * s[1, 2]^2)) / 2
    angle <- atan2(2 * s[1, 2], s1^2 - s2^2) / 2; g <- fit_matrix(s)
    agree(g$values, roots); agree(abs(sum(g$vectors[, 1] * c(cos(angle), sin(angle)))), 1)
    list(s1 = s1, s2 = s2, r = r, matrix = mat(s), eigenvalues = vec(roots),
         angle_degrees = angle * 180 / pi, eigenvectors = mat(g$vectors), loadings = mat(g$loadings))
  }
  list(three_by_three = list(matrix = mat(a), system_at_eigenvalue_3 = mat(system, pcs(3, "eq"), pcs(3, "u")),
      determinant_of_system = round(det(system), 9), determinant_of_system_as_printed = det(as_printed),
      direction_for_eigenvalue_3 = vec(c(1, 2, 2)),
      eigenvectors_times_3 = mat(exact, pcs(3, "x"), pcs(3)), covariance_pca = pca_block(f)),
    two_variable_correlation = lapply(c(0.3, 0.6, 0.95, -0.6), function(r)
      c(two(1, 1, r), list(communality_weights_q1 = vec(c(0.5, 0.5))))),
    two_variable_covariance = list(two(2, 1, 0.6), two(1, 3, 0.8), two(5, 2, -0.4)),
    chi2_critical_values_95 = list(df3 = qchisq(0.95, 3), df10 = qchisq(0.95, 10),
                                   printed_df3 = 7.8, printed_df10 = 18.307))
}

# ---- the data sets ----------------------------------------------------------

gasoline <- package_data("gasoline", "pls")
spectra <- unclass(gasoline$NIR); colnames(spectra) <- paste0("nm", sub(" nm", "", colnames(spectra)))
visible <- list(
  list(name = "usarrests", origin = "datasets::USArrests", data = USArrests),
  list(name = "decathlon", origin = "FactoMineR::decathlon",
       data = package_data("decathlon", "FactoMineR")[1:10]),
  list(name = "longley", origin = "datasets::longley", data = longley,
       drop = "Employed", response = "Employed", extra = nist_longley),
  list(name = "swiss", origin = "datasets::swiss", data = swiss, response = "Fertility"),
  list(name = "mtcars", origin = "datasets::mtcars", data = mtcars, response = "mpg"),
  list(name = "gasoline", origin = "pls::gasoline", drop = "octane", response = "octane",
       data = data.frame(spectra, octane = gasoline$octane, row.names = sprintf("s%02d", 1:60))),
  list(name = "airquality", origin = "datasets::airquality",
       data = data.frame(airquality[1:4],
                         row.names = sprintf("1973-%02d-%02d", airquality$Month, airquality$Day))),
  list(name = "state-x77", origin = "datasets::state.x77", data = state.x77, row_weights = "Population"),
  list(name = "harman74", origin = "datasets::Harman74.cor", kind = "correlation_matrix",
       data = Harman74.cor$cov, n_rows = Harman74.cor$n.obs),
  list(name = "oecd-tai", also_rotate = 4, extra = handbook_tai,
       origin = "OECD and JRC (2008), Handbook on Constructing Composite Indicators, Table A.2"))

if (!file.exists("tests/data/reference/oecd-tai.csv")) visible <- head(visible, -1)
for (spec in visible) build(spec, "tests/data/reference")
save_json(textbook_examples(), "tests/data/reference/textbook-examples.json")

# Each LIST.R names further data sets; their results are written beside it.
for (path in commandArgs(trailingOnly = TRUE))
  for (spec in source(path, local = TRUE)$value) build(spec, dirname(path))
