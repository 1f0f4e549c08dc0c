\name{cluster_variables}
\alias{cluster_variables}
\title{Cluster the Predictors}
\description{Builds the tree that the analyses take as \code{tree}, from the standardised columns.}
\usage{
cluster_variables(X, method = "average", distance = "correlation", blocks = NULL,
  positions = NULL, ..., y = NULL, random_state = NULL, data = NULL)
}
\arguments{
\item{X}{A matrix, a data frame or a formula.}
\item{method}{A linkage of \code{\link[stats]{hclust}}, or \code{"canonical"}, \code{"kernel"} or \code{"supervised"}.}
\item{distance}{\code{"correlation"} (one minus its absolute value), \code{"squared_correlation"} or \code{"euclidean"}.}
\item{blocks, positions}{See \link{clusterinf-data}.}
\item{\dots}{Any other argument of the Python function: \code{kernel}, \code{n_bootstrap}, \code{missing}, and with
  \code{y} also \code{rows}, \code{supervision}, \code{family}, \code{covariates} and \code{groups}.}
\item{y}{A response to guide the merges, on \code{rows} or on a random half. Inference with the tree leaves those rows
  out.}
\item{random_state, data}{As in \code{\link{cluster_significance}}.}
}
\value{
An \code{hclust} object. It also holds each variable's \code{signs} and, where they apply, \code{blocks},
\code{positions} and \code{rows_seen}. A dendrogram keeps none of these, so pass a tree that has seen a response as it is.
}
\examples{
tree <- cluster_variables(mtcars)
plot(tree)
cutree(tree, h = 0.3)
}
